#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "connection.hpp"
#include "tally.hpp"

namespace troupe::cluster::detail {

class Desk;

/// Carries what arrives from the library's thread to one shard, waking that once for each batch.
class Inbox : public std::enable_shared_from_this<Inbox> {
 public:
  struct Arrival {
    std::uint64_t subscription;
    Incoming message;
  };

  Inbox(Desk& desk, std::size_t max_bytes, std::shared_ptr<Tally> tally)
      : desk_(&desk), max_bytes_(max_bytes), tally_(std::move(tally)) {}

  // For any thread.
  void put(std::uint64_t subscription, Incoming message);
  void report_disconnection();

  /// For the shard, whose desk is going.
  void close() { desk_ = nullptr; }

 private:
  void post_delivery();
  void deliver_some();

  Desk* desk_;
  const std::uint32_t port_ = core::here->port;
  const std::size_t max_bytes_;
  const std::shared_ptr<Tally> tally_;
  std::deque<Arrival> taken_;  // the shard's own

  std::mutex mutex_;
  std::deque<Arrival> arrived_;
  std::size_t bytes_ = 0;  // of both queues
  bool is_delivery_posted_ = false;
};

}  // namespace troupe::cluster::detail
