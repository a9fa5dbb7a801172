#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "network/memory_driver.hpp"
#include "network/network.hpp"
#include "timeline.hpp"
#include "troupe/actors/stage/system.hpp"
#include "troupe/core/future.hpp"
#include "troupe/sim/options.hpp"

namespace troupe::detail {

/// One run: real shards, given turns on this thread in an order that the seed decides.
///
/// Shards work side by side in virtual time. A turn happens in an instant, and keeps its shard busy
/// for a random while after. A shard that finds nothing to do sleeps and is woken as a real one is,
/// so a lost wake-up shows as a run that makes no progress.
class Simulation final : private RecordObserver {
 public:
  explicit Simulation(const sim::Options& options);
  ~Simulation();

  /// Throws `Misuse`, naming `call`, if this thread is not in a simulation.
  static Simulation& current(const char* call);

  void run(Task<> app);
  Future<> quiet();

  Timeline timeline;
  Network network;

 private:
  struct Player {
    std::unique_ptr<Shard> shard;
    MemoryDriver* driver = nullptr;
    Instant next_turn{};  // of a sleeping shard: its first alarm
    bool is_asleep = false;
    Duration longest_turn{};
    std::size_t largest_batch = 1;
  };

  bool advance(Instant limit);
  Player* next_player();
  void take_turn(Player& player);
  bool announce_quiet();
  void run_app(Task<> app);
  void shut_down();
  void give_up(std::string_view why);
  void on_record(const Record& record) override;

  const sim::Options options_;
  Random former_random_;
  std::optional<System> system_;
  std::vector<Player> players_;
  std::vector<Promise<void>> quiet_waiters_;
  std::uint64_t turns_ = 0;
  bool has_app_ended_ = false;
  std::exception_ptr error_;
  std::exception_ptr unwatched_failure_;
};

}  // namespace troupe::detail
