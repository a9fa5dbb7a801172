#include "troupe/actors/runtime.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "troupe/actors/stage/system.hpp"
#include "troupe/core/log.hpp"
#include "troupe/core/platform.hpp"
#include "troupe/core/shard/host_process.hpp"
#include "troupe/core/shard/watchdog.hpp"

namespace troupe {
namespace {

// After the deadline, how long shards get to destroy their actors before they are left behind.
constexpr std::chrono::seconds teardown_grace{1};

void require_no_shard(const char* call) {
  if (detail::here->shard_count == 0) return;
  throw Misuse(fmt::format("{} would block a shard; co_await the coroutine instead", call));
}

}  // namespace

// The threads own this between them, so that one which is stuck in a handler can be left behind
// safely.
class Runtime::Threads : public std::enable_shared_from_this<Threads> {
 public:
  explicit Threads(const Options& options)
      : system_(options, detail::make_queue_exchange(options.shards),
                detail::make_thread_pool(options.shards, options.pool_threads)),
        watchdog_(options.shards, options.stall_limit.length()),
        shards_(options.shards) {}

  detail::System& system() { return system_; }
  std::atomic<bool> is_stopping = false;

  bool is_inherited() { return detail::Port::at(system_.group().first_port()).is_inherited(); }

  void require_own(const char* call) {
    if (!is_inherited()) return;
    throw Misuse(fmt::format("{} was called in a forked child: {}", call, detail::fork_advice));
  }

  void start() {
    std::unique_lock lock{mutex_};
    try {
      while (threads_.size() < shards_.size()) {
        const auto index = static_cast<unsigned>(threads_.size());
        threads_.emplace_back([self = shared_from_this(), index] { self->serve(index); });
      }
    } catch (...) {
      start_error_ = std::current_exception();
    }
    changed_.wait(lock, [this] { return prepared_ == threads_.size(); });
    may_begin_ = true;
    changed_.notify_all();
    if (!start_error_) return;
    lock.unlock();
    for (std::thread& thread : threads_) thread.join();
    std::rethrow_exception(std::exchange(start_error_, nullptr));
  }

  // Returns who held shutdown up, if it had to give up.
  std::optional<std::string> stop() {
    const Duration timeout = system_.options().shutdown_timeout.length();
    const Instant deadline = saturating_add(real_clock().now(), timeout);
    const auto have_ended = [this] { return ended_ == shards_.size(); };
    system_.group().shutdown().begin(deadline);

    std::optional<std::string> holders;
    std::unique_lock lock{mutex_};
    if (!changed_.wait_until(lock, deadline, have_ended)) {
      holders = give_up();
      changed_.wait_for(lock, teardown_grace, have_ended);
    }
    const bool is_any_stuck = !have_ended();
    lock.unlock();
    watchdog_.dismiss();
    for (std::thread& thread : threads_) is_any_stuck ? thread.detach() : thread.join();
    return holders;
  }

 private:
  void serve(unsigned index) {
    name_this_thread(fmt::format("troupe-shard-{}", index));
    prepare_shard_thread();
    const detail::RuntimeThread role;
    std::unique_ptr<detail::Shard> shard;
    std::unique_lock lock{mutex_};
    try {
      shard = system_.make_shard(index, real_clock(), make_driver(system_.options().driver));
    } catch (...) {
      start_error_ = std::current_exception();
    }
    shards_[index] = shard.get();
    ++prepared_;
    changed_.notify_all();
    changed_.wait(lock, [this] { return may_begin_; });
    const bool have_all_started = !start_error_;
    lock.unlock();

    watchdog_.watch(index, shard.get());
    if (have_all_started) shard->run(shards_.size() <= usable_cores());
    watchdog_.watch(index, nullptr);

    lock.lock();
    shards_[index] = nullptr;
    lock.unlock();
    shard.reset();
    lock.lock();
    ++ended_;
    changed_.notify_all();
  }

  std::string give_up() {
    std::vector<const detail::Activity*> running;
    running.reserve(shards_.size());
    for (detail::Shard* shard : shards_) {
      running.push_back(shard != nullptr ? shard->context().activity.load() : nullptr);
    }
    const std::vector<std::string> waits = system_.group().shutdown().give_up();
    std::vector<std::string> holders;
    for (std::size_t index = 0; index < shards_.size(); ++index) {
      if (running[index] != nullptr && !running[index]->actor.empty()) {
        holders.push_back(fmt::format("{} handling {} on shard {}", running[index]->actor,
                                      running[index]->message, index));
      } else if (!waits[index].empty()) {
        holders.push_back(fmt::format("{} on shard {}", waits[index], index));
      }
    }
    if (holders.empty()) return "work that keeps making more work, or a slow destructor";
    return fmt::format("{}", fmt::join(holders, "; "));
  }

  detail::System system_;
  detail::Watchdog watchdog_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::thread> threads_;
  std::vector<detail::Shard*> shards_;  // those that are running
  std::size_t prepared_ = 0;
  std::size_t ended_ = 0;
  bool may_begin_ = false;
  std::exception_ptr start_error_;
};

Runtime::Runtime(const Options& options) {
  require_no_shard("starting a runtime");
  const auto threads = std::make_shared<Threads>(detail::resolved(options));
  threads->start();
  threads_ = threads;
}

Runtime::~Runtime() {
  if (const auto threads = threads_.lock(); !threads || threads->is_inherited()) return;
  if (detail::is_exiting()) return;
  if (detail::here->shard_count != 0) {
    log::warning("a Runtime was destroyed on a shard, which cannot wait for it to shut down");
    return;
  }
  try {
    shutdown();
  } catch (const ShutdownTimeout& timeout) {
    log::error("{}", timeout.what());
  }
}

void Runtime::run_to_end(Task<> app) {
  require_no_shard("block_on()");
  std::mutex mutex;
  std::condition_variable ended;
  std::optional<std::exception_ptr> outcome;
  {
    const std::shared_ptr<Threads> threads = threads_.lock();
    if (!threads) throw Misuse("this Runtime has shut down; make another");
    threads->require_own("block_on()");
    threads->system().launch(std::move(app), [&](std::exception_ptr error) {
      const std::lock_guard lock{mutex};
      outcome = std::move(error);
      ended.notify_one();
    });
  }
  std::unique_lock lock{mutex};
  ended.wait(lock, [&] { return outcome.has_value(); });
  if (*outcome) std::rethrow_exception(*outcome);
}

void Runtime::shutdown() {
  if (detail::is_exiting()) return;
  require_no_shard("shutdown()");
  const std::shared_ptr<Threads> threads = threads_.lock();
  if (!threads) return;
  threads->require_own("shutdown()");
  if (threads->is_stopping.exchange(true)) return;
  if (const std::optional<std::string> holders = threads->stop()) {
    const std::chrono::duration<double> limit =
        threads->system().options().shutdown_timeout.length();
    throw ShutdownTimeout(
        fmt::format("shutdown gave up after {:g} s, held up by {}", limit.count(), *holders));
  }
}

}  // namespace troupe
