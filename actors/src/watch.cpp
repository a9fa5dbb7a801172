#include "troupe/actors/stage/watch.hpp"

#include <optional>
#include <unordered_map>
#include <utility>

#include "troupe/actors/stage/extras.hpp"
#include "vigil.hpp"

namespace troupe::detail {
namespace {

struct WatchKey {
  bool operator==(const WatchKey&) const = default;
  Id watcher;
  Id target;
};

struct WatchKeyHash {
  std::size_t operator()(WatchKey key) const noexcept {
    return (key.watcher.bits() * 0x9e3779b97f4a7c15) + key.target.bits();
  }
};

// It lasts until its `Stopped` is handled, so that `unwatch` or a restart can still hold that back.
class Watch final : public Owned, public Vigil {
 public:
  Watch(Cell& watcher, Id target, StoppedHandler handler)
      : Vigil(target, true), watcher_(watcher.id()), handler_(handler) {
    extras_of(watcher).owned.push_back(*this);
  }

 private:
  struct Notice {
    static constexpr Activity activity{"", "troupe::Stopped"};
    static constexpr RecordKind kind = RecordKind::event;
    void operator()(Cell& cell) const;
    Id target;
  };

  void on_owner_ended() noexcept override;
  void on_target_ended(std::exception_ptr error) noexcept override {
    outcome_ = std::move(error);
    deliver_step<Notice>(watcher_, target());
  }

  Id watcher_;
  StoppedHandler handler_;
  std::optional<std::exception_ptr> outcome_;
};

struct Watches : Service {
  std::unordered_map<WatchKey, Watch, WatchKeyHash> all;
};

void Watch::on_owner_ended() noexcept { service<Watches>().all.erase({watcher_, target()}); }

void Watch::Notice::operator()(Cell& cell) const {
  auto& watches = service<Watches>().all;
  const auto found = watches.find({cell.id(), target});
  if (found == watches.end() || !found->second.outcome_) return;
  const StoppedHandler handler = found->second.handler_;
  Stopped stopped{target, std::move(*found->second.outcome_)};
  watches.erase(found);
  handler(cell, std::move(stopped));
}

}  // namespace

void begin_watch(Cell& watcher, Id target, StoppedHandler handler) {
  require_one_actor(target, "watch()");
  service<Watches>().all.try_emplace({watcher.id(), target}, watcher, target, handler);
}

void end_watch(const Cell& watcher, Id target) {
  service<Watches>().all.erase({watcher.id(), target});
}

}  // namespace troupe::detail
