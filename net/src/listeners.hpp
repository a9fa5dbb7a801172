#pragma once

#include <list>
#include <memory>
#include <optional>

#include "stream/stream.hpp"
#include "troupe/net/server.hpp"

namespace troupe::detail {

/// The listening sockets of one server, on the shard that opened them.
class Listeners final : public Link<Listeners>, private Alarm {
 public:
  Listeners(net::ServeOptions options, std::unique_ptr<Acceptor> acceptor);
  ~Listeners() { close(); }

  /// Returns the endpoint that it got.
  Endpoint add(const Endpoint& local);
  void close() noexcept;
  /// Closes and deletes it, on its own shard.
  static void destroy(std::unique_ptr<Listeners> listeners) noexcept;

  std::size_t connections() const { return settings_->open; }

 private:
  struct Socket final : IoObserver {
    explicit Socket(Listeners& all) : owner(all) {}
    ~Socket() = default;
    void on_accepted(Handle stream) override { owner.accept(std::move(stream)); }
    void on_input_ended(std::error_code error) override { owner.retry_later(error); }

    Listeners& owner;
    IoChannel* channel = nullptr;
  };

  void accept(Handle socket);
  void retry_later(std::error_code error);
  void ring() override;
  static bool may_complain(std::optional<Instant>& last);

  const std::uint32_t port_ = here->port;
  Driver& driver_ = this_driver();
  net::Address address_;
  std::size_t max_connections_;
  std::shared_ptr<StreamSettings> settings_;
  std::shared_ptr<Acceptor> acceptor_;
  std::list<Socket> sockets_;
  std::optional<Instant> complained_of_error_;
  std::optional<Instant> complained_of_limit_;
};

}  // namespace troupe::detail
