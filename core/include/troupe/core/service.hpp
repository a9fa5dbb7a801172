#pragma once

// How the layers above plug into a shard. Everything here is for that shard's thread only.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "troupe/core/context.hpp"
#include "troupe/timers/list.hpp"

namespace troupe {

class Driver;
class Metrics;

namespace detail {

/// The steps of shutdown. Each begins once every shard has run out of work in the one before.
enum class Phase : std::uint8_t {
  running,
  draining,    ///< nothing new is accepted or read, and timers are silent
  stopping,    ///< `Stopping` runs; entered again while a service has unfinished business
  destroying,  ///< actors go, and sockets are flushed
  done,
};

/// State that exists once on each shard. Services are destroyed newest first, before the driver.
class Service {
 public:
  Service() = default;
  Service(const Service&) = delete;
  virtual ~Service() = default;

  virtual void on_phase(Phase /*entered*/) {}
  /// Asked during shutdown when the shard is idle. Work that will end by itself before `deadline`
  /// and should be waited for, in words that fit "held up by ...".
  [[nodiscard]] virtual std::optional<std::string> holds_shutdown(Instant /*deadline*/) const {
    return std::nullopt;
  }
  [[nodiscard]] virtual bool needs_another_stopping_round() const { return false; }
  /// Adds this shard's numbers to a snapshot. The shard's label is added afterwards.
  virtual void add_metrics(Metrics& /*into*/) const {}
};

std::size_t new_service_index();
Service* find_service(std::size_t index);
Service& add_service(std::size_t index, std::unique_ptr<Service> service);

/// This shard's `S`, made on first use.
template <class S>
S& service() {
  static const std::size_t index = new_service_index();
  Service* found = find_service(index);
  return static_cast<S&>(found != nullptr ? *found : add_service(index, std::make_unique<S>()));
}

/// Work for the loop to run once, outside any actor. Destroying it, or `unlink`, calls it off.
class Deferred : public Link<Deferred> {
 public:
  virtual void run_deferred() noexcept = 0;

 protected:
  Deferred() = default;
  ~Deferred() = default;
};

/// Runs `work` before the next batch of records.
void run_soon(Deferred& work) noexcept;
void run_soon(List<Deferred>& work) noexcept;
/// Runs `work` when output is flushed, unless it is already waiting to run.
void run_at_end_of_turn(Deferred& work) noexcept;

Driver& this_driver();
Phase this_phase();

}  // namespace detail
}  // namespace troupe
