#include "troupe/actors/stage/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "company.hpp"
#include "names.hpp"
#include "troupe/actors/spawn.hpp"
#include "troupe/core/platform.hpp"

namespace troupe::detail {
namespace {

// Reports how the app ended, also if it never began.
class AppOutcome final : public Watcher {
 public:
  explicit AppOutcome(std::function<void(std::exception_ptr)> done) : done_(std::move(done)) {}
  ~AppOutcome() {
    if (!error_ && !has_returned) {
      error_ = std::make_exception_ptr(Error("the runtime shut down before the app had ended"));
    }
    done_(std::move(error_));
  }

  bool has_returned = false;

 private:
  void on_ended(Id /*actor*/, const std::exception_ptr& error) noexcept override {
    // Later, so that this thread has let go of the exception before the caller's gets it.
    error_ = error;
    post_call(port_id(here->port), [self = std::unique_ptr<AppOutcome>{this}] {});
  }

  std::function<void(std::exception_ptr)> done_;
  std::exception_ptr error_;
};

}  // namespace

class TheApp;
template <>
inline constexpr std::string_view type_name<TheApp> = "the app";

// The app runs as the task of an actor, which gives its own tasks an owner and lets it be slowed.
class TheApp : public Actor<TheApp> {
 public:
  TheApp(Task<> app, AppOutcome* outcome) {
    extras_of(*this_stage().running).watchers.push_back(*outcome);
    start(run(std::move(app), *outcome));
  }

 private:
  Task<> run(Task<> app, AppOutcome& outcome) {
    co_await app;
    outcome.has_returned = true;
    stop();
  }
};

bool is_app(const Cell& cell) { return cell.type == &actor_type<TheApp>; }

Options resolved(Options options) {
  if (options.shards == 0) options.shards = std::min(usable_cores(), max_shards);
  if (options.shards > max_shards) {
    throw Misuse(fmt::format("shards is {}, but a runtime can have at most {}",
                             static_cast<int>(options.shards), max_shards));
  }
  if (options.pool_threads == 0) throw Misuse("pool_threads must be at least 1");
  if (options.mailbox_limit == 0) throw Misuse("mailbox_limit must be at least 1");
  if (options.stall_limit.length() < std::chrono::milliseconds{1}) {
    throw Misuse("stall_limit must be at least 1 ms; troupe::forever turns the report off");
  }
  return options;
}

System::System(const Options& options, std::unique_ptr<Exchange> exchange,
               std::unique_ptr<Pool> pool)
    : options_(options),
      group_(options.shards, std::move(exchange), std::move(pool)),
      names_(std::make_unique<NameRegistry>()) {
  for (unsigned shard = 0; shard < options.shards; ++shard) {
    lenders_.push_back(
        std::make_unique<SlotLender>(group_.first_port() + shard, group_.first_generation()));
  }
}

System::~System() {
  for (const auto& lender : lenders_) group_.note_generation_used(lender->last_generation());
}

std::unique_ptr<Shard> System::make_shard(unsigned index, Clock& clock,
                                          std::unique_ptr<Driver> driver) {
  auto shard = std::make_unique<Shard>(group_, index, clock, std::move(driver));
  shard->set_resident(std::make_unique<Company>(*this, *shard, index));
  return shard;
}

void System::launch(Task<> app, std::function<void(std::exception_ptr)> done) {
  // Members are destroyed last to first, so an app that never runs is gone before that is reported.
  struct Launch {
    void operator()() {
      if (this_phase() != Phase::running) return;
      build<TheApp>(*find_actor(lease_id(0)), std::move(app), outcome.release());
    }
    std::unique_ptr<AppOutcome> outcome;
    Task<> app;
  };
  post_call(port_id(group_.first_port()),
            Launch{std::make_unique<AppOutcome>(std::move(done)), std::move(app)});
}

}  // namespace troupe::detail
