#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "troupe/core/options.hpp"
#include "troupe/core/shard/shard.hpp"
#include "troupe/core/task.hpp"

namespace troupe::detail {

class SlotLender;
struct NameRegistry;

/// Shards with actors on them, whoever drives them: a `Runtime` with threads, or a simulation.
/// It must outlive its shards.
class System {
 public:
  /// `options.shards` is the actual number.
  System(const Options& options, std::unique_ptr<Exchange> exchange, std::unique_ptr<Pool> pool);
  ~System();

  /// Make all of them before any takes a turn.
  std::unique_ptr<Shard> make_shard(unsigned index, Clock& clock, std::unique_ptr<Driver> driver);

  /// From any thread: runs `app` on shard 0. `done` is called once, with its exception if any.
  void launch(Task<> app, std::function<void(std::exception_ptr)> done);

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] ShardGroup& group() { return group_; }
  [[nodiscard]] NameRegistry& names() const { return *names_; }
  [[nodiscard]] SlotLender& lender(unsigned shard) const { return *lenders_[shard]; }

  /// Called on an actor's shard when it ends with an error of which no watcher hears.
  std::function<void(std::exception_ptr)> on_unwatched_failure;

 private:
  Options options_;
  ShardGroup group_;
  std::vector<std::unique_ptr<SlotLender>> lenders_;
  std::unique_ptr<NameRegistry> names_;
};

/// Fills in the defaults that depend on the machine. Throws `Misuse` for values out of range.
Options resolved(Options options);

/// Whether `cell` is the unseen actor that stands for a coroutine given to `run` or `block_on`.
bool is_app(const struct Cell& cell);

}  // namespace troupe::detail
