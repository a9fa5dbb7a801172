#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "troupe/actors/stage/extras.hpp"
#include "troupe/actors/stage/topic.hpp"

namespace troupe::detail {

/// One share of a publication.
class SharedPublication {
 public:
  /// Takes over a share that has been counted.
  explicit SharedPublication(Publication& publication) : publication_(&publication) {}
  SharedPublication(SharedPublication&& other) noexcept
      : publication_(std::exchange(other.publication_, nullptr)) {}
  ~SharedPublication() {
    if (publication_ == nullptr) return;
    std::atomic<std::uint32_t>& shares = publication_->shares;
    if (shares.load(std::memory_order_acquire) == 1 ||
        shares.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete publication_;
    }
  }

  [[nodiscard]] SharedPublication share() const {
    publication_->shares.fetch_add(1, std::memory_order_relaxed);
    return SharedPublication{*publication_};
  }
  const Publication& operator*() const { return *publication_; }

 private:
  Publication* publication_;
};

/// The subscribers that one topic has on one shard, oldest first. Other threads touch only its
/// public data. It keeps itself alive while it has subscribers.
class Roster : public std::enable_shared_from_this<Roster> {
 public:
  Roster(std::uint32_t of_port, std::shared_ptr<Roster> older)
      : port(of_port), next(std::move(older)) {}

  /// Returns false if the actor is there already.
  bool add(Cell& cell, TopicReader reader);
  void remove(Id subscriber);
  /// Also true while anybody's request to subscribe is on its way.
  [[nodiscard]] bool may_have(Id actor) const {
    return subscriptions_.contains(actor.bits()) || size != subscriptions_.size();
  }
  void clear();
  /// Only for code that the loop calls directly.
  void deliver(const SharedPublication& publication);

  const std::uint32_t port;
  const std::shared_ptr<Roster> next;
  /// Raised by whoever subscribes, before the request sets out, so that no publication skips it.
  std::atomic<std::size_t> size = 0;

 private:
  struct Subscription final : Owned {
    Subscription(Roster& in, std::size_t at) : roster(in), place(at) {}
    void on_owner_ended() noexcept override { roster.remove(roster.places_[place].cell->id()); }
    Roster& roster;
    std::size_t place;
  };

  struct Place {
    Cell* cell;  // null once it has left
    TopicReader reader;
  };

  void tidy();

  alignas(64) std::vector<Place> places_;
  std::unordered_map<std::uint64_t, Subscription> subscriptions_;
  std::shared_ptr<Roster> self_;
  bool is_delivering_ = false;
};

}  // namespace troupe::detail
