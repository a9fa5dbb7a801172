#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "troupe/core/driver.hpp"
#include "troupe/core/shard/job_desk.hpp"
#include "troupe/core/shard/port.hpp"
#include "troupe/core/shard/router.hpp"
#include "troupe/core/shard/shard_group.hpp"

namespace troupe::detail {

class Watchdog;

/// Makes this thread run as the shard of `context` for a while, or as no shard if that is null.
class Entered {
 public:
  explicit Entered(Context* context);
  Entered(const Entered&) = delete;
  ~Entered();

 private:
  Context* former_;
};

/// An event loop. One thread at a time uses it, by `run` or by `step`.
///
/// A turn polls I/O, rings due alarms, runs batches of work until none is left or its time is up,
/// and flushes what that work produced.
class Shard {
 public:
  Shard(ShardGroup& group, unsigned index, Clock& clock, std::unique_ptr<Driver> driver);
  /// Destroys the resident's objects if shutdown has not, then the services, then the driver.
  ~Shard();

  /// Call it before the first turn.
  void set_resident(std::unique_ptr<Resident> resident);

  /// Takes turns, and sleeps between them, until shutdown is done. A shard that has a core to
  /// itself may spin before it sleeps.
  void run(bool may_spin);
  /// One turn of one batch, which never blocks. False if it found nothing to do, in which case only
  /// an alarm or something from outside gives it more.
  [[gnu::noinline]] bool step(std::size_t batch);
  [[nodiscard]] std::optional<Instant> next_alarm() { return alarms_.next_deadline(); }

  /// Whether `address` is gone once the running code returns to the loop: it is on the stack, or in
  /// the record that is being run.
  [[nodiscard]] bool is_short_lived(const void* address) const;

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] ShardGroup& group() const { return group_; }
  [[nodiscard]] Driver& driver() const { return *driver_; }
  [[nodiscard]] Router& router() { return router_; }
  [[nodiscard]] JobDesk& jobs() { return jobs_; }
  [[nodiscard]] Phase phase() const { return round_.phase; }
  [[nodiscard]] const std::vector<std::unique_ptr<Service>>& services() const { return services_; }

  /// Grows with each batch. Any thread may read it.
  [[nodiscard]] std::uint64_t progress() const { return progress_.load(std::memory_order_relaxed); }

  struct Counters {
    std::uint64_t records = 0;
    std::uint64_t dead_letters = 0;
    std::uint64_t turns = 0;
    std::uint64_t sleeps = 0;
    std::uint64_t blocks_sent = 0;
  };
  Counters counters;
  Watchdog* watchdog = nullptr;

 private:
  friend Service* find_service(std::size_t);
  friend Service& add_service(std::size_t, std::unique_ptr<Service>);
  friend void run_soon(Deferred&) noexcept;
  friend void run_soon(List<Deferred>&) noexcept;
  friend void run_at_end_of_turn(Deferred&) noexcept;

  static constexpr std::chrono::microseconds turn_length{50};
  static constexpr std::chrono::microseconds poll_interval{40};

  bool turn(Duration length);
  std::size_t run_batch();
  void adapt_batch(Duration last_batch);
  void poll();
  std::size_t flush();
  void gather();
  [[nodiscard]] bool has_work() const;
  bool spin();
  bool give_way();
  void sleep();
  void avoid_sharing_a_core();

  void follow_shutdown();
  void announce(Phase phase);
  void report_idle();

  Context context_;
  ShardGroup& group_;
  unsigned index_;
  Port& port_;
  AlarmHeap alarms_;
  std::unique_ptr<Driver> driver_;
  Router router_;
  JobDesk jobs_;
  List<Deferred> soon_;
  List<Deferred> end_of_turn_;
  std::unique_ptr<Resident> resident_;
  std::vector<std::unique_ptr<Service>> services_;  // oldest first
  std::vector<Service*> services_by_index_;

  std::size_t batch_ = 1;
  Instant next_poll_{};
  Instant next_forced_flush_{};
  Instant last_io_{};
  Instant next_port_visit_{};
  Instant next_pool_visit_{};
  Instant next_move_{};
  Instant next_yield_{};
  bool has_events_ = false;
  bool expects_traffic_ = false;
  bool has_reported_idle_ = false;
  bool has_destroyed_ = false;
  Shutdown::Round round_;
  std::atomic<std::uint64_t> progress_ = 0;
};

}  // namespace troupe::detail
