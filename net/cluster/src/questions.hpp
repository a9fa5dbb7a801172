#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>

#include "inlet.hpp"
#include "troupe/cluster/route.hpp"
#include "troupe/cluster/wire/frame.hpp"

namespace troupe::cluster::detail {

/// Whether shutdown waits for the reply to a request.
enum class Urgency : std::uint8_t { foreground, background };

/// One shard's asks and requests that have no reply yet. Replies come to `PREFIX.FIRST.COUNT`,
/// which numbers the frames that were sent together. A count of zero means a request.
class Questions final : private Inlet {
 public:
  Questions(Desk& desk, const std::string& prefix);
  ~Questions() = default;

  void send(const Route& route, std::string_view type, wire::Body body,
            std::unique_ptr<Question> question);
  /// A plain NATS request. It fails with `NobodyThere` or `Timeout`, the latter also as soon as the
  /// connection breaks.
  Future<std::string> request(Packet packet, Duration limit, Urgency urgency);

  [[nodiscard]] bool is_awaited() const;

 private:
  struct Request {
    core::Promise<std::string> promise;
    Urgency urgency;
  };

  void on_message(Incoming message) override;
  void on_disconnected() override;
  void on_nobody_there(std::uint64_t first, std::uint64_t count);
  void on_reply(const wire::Frame& frame);
  void forget_abandoned();

  std::unordered_map<std::uint64_t, std::unique_ptr<Question>> asks_;
  std::unordered_map<std::uint64_t, Request> requests_;
  std::size_t next_sweep_ = 0;
};

}  // namespace troupe::cluster::detail
