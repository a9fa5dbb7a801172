#pragma once

#include <cstdint>
#include <string>

#include "connection.hpp"

namespace troupe::cluster::detail {

class Desk;

/// A NATS subscription, whose messages arrive on the shard that made it.
class Inlet {
 public:
  Inlet(const Inlet&) = delete;

  virtual void on_message(Incoming message) = 0;
  virtual void on_disconnected() {}

 protected:
  /// See `Uplink::Subscription`.
  Inlet(Desk& desk, std::string subject, bool is_shared = false);
  ~Inlet();

  /// Null once the runtime is ending and the desk has gone.
  [[nodiscard]] Desk* desk() const { return desk_; }

 private:
  friend Desk;
  Desk* desk_;
  std::uint64_t id_;
};

}  // namespace troupe::cluster::detail
