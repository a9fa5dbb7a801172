#pragma once

// All that touches nats.c.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "servers.hpp"
#include "troupe/cluster/node.hpp"

namespace troupe::cluster::detail {

/// Roughly what a NATS message costs in memory beside its payload.
inline constexpr std::size_t packet_overhead = 256;

/// A NATS message on its way out.
struct Packet {
  [[nodiscard]] std::size_t weight() const { return payload.size() + packet_overhead; }

  std::string subject;
  std::string payload{};
  std::string reply{};
  const char* header = nullptr;
  std::string header_value{};
  std::uint32_t frames = 0;          ///< the users' messages in it
  Instant expires = Instant::max();  ///< after which it is better not sent
};

/// A NATS message that has arrived.
class Incoming {
 public:
  explicit Incoming(void* message) : message_(message) {}

  [[nodiscard]] std::string_view subject() const;
  [[nodiscard]] std::string_view reply() const;
  [[nodiscard]] std::string_view payload() const;
  /// Such as "503", if it is the server's word rather than a message.
  [[nodiscard]] std::string_view status() const;
  [[nodiscard]] std::size_t weight() const { return payload().size() + packet_overhead; }

 private:
  struct Destroy {
    void operator()(void* message) const;
  };
  std::unique_ptr<void, Destroy> message_;
};

/// One connection to one server, for one thread. Every call may block, and throws `Unavailable`.
/// The callbacks run on the library's threads, and may outlive the connection.
class Connection {
 public:
  struct Events {
    std::function<void()> on_closed;
    std::function<void()> on_overrun;  ///< the library has begun to drop what arrives
  };

  Connection(const Options& options, const Server& server, const std::string& client_name,
             Events events);
  Connection(const Connection&) = delete;
  ~Connection();

  void subscribe(std::uint64_t id, const std::string& subject, bool is_shared,
                 std::function<void(Incoming)> on_message);
  void unsubscribe(std::uint64_t id);
  void publish(const Packet& packet);
  /// Returns once the server has handled all that came before.
  void flush();

  [[nodiscard]] bool is_closed() const;
  [[nodiscard]] std::size_t max_payload() const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace troupe::cluster::detail
