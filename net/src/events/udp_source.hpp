#pragma once

#include <vector>

#include "events/event_source.hpp"
#include "troupe/net/udp.hpp"

namespace troupe::detail {

/// The state behind a UdpSocket.
class UdpSource final : public EventQueue<net::Datagram>, private Deferred {
 public:
  UdpSource(Handle socket, Endpoint local, std::size_t send_limit)
      : EventQueue(std::move(socket), "UdpSocket"),
        local_(std::move(local)),
        send_limit_(send_limit) {}

  bool send(Endpoint to, Bytes bytes);
  Task<> drained() { return await_drained(shared(this)); }
  std::uint64_t dropped() const { return dropped_; }

 private:
  void on_datagram(std::string_view bytes, const Endpoint& from) override;
  void on_sent(Sent sent) override;
  void run_deferred() noexcept override { flush(); }
  void begin_closing() override;

  static Task<> await_drained(std::shared_ptr<UdpSource> self);
  std::span<const OutgoingDatagram> unsent() const { return std::span{outbox_}.subspan(sent_); }
  void flush();
  void account(Sent sent);
  void note_drop(const Endpoint& to, std::string_view reason);

  const Endpoint local_;
  const std::size_t send_limit_;
  std::vector<OutgoingDatagram> outbox_;
  std::size_t sent_ = 0;  // of `outbox_`
  std::size_t unsent_weight_ = 0;
  std::uint64_t dropped_ = 0;
  bool is_sending_ = false;
  WaitQueue emptied_;
};

}  // namespace troupe::detail
