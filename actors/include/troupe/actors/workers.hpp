#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "troupe/actors/stage/keyed.hpp"
#include "troupe/actors/supervise.hpp"
#include "troupe/core/when.hpp"

namespace troupe {

/// A fixed group of like actors. Messages go straight to a worker, with no router between. It is a
/// handle: copies share the turn, work on any thread, and keep no actor alive.
template <class A>
class Workers {
 public:
  explicit Workers(std::vector<Ref<A>> refs) : group_(std::make_shared<Group>()) {
    if (refs.empty()) throw Misuse("a group needs at least one worker");
    group_->refs = std::move(refs);
  }
  // With no move operations, no handle is ever empty.
  Workers(const Workers&) = default;
  Workers& operator=(const Workers&) = default;

  /// Each worker in turn.
  [[nodiscard]] Ref<A> next() const {
    return (*this)[group_->turn.fetch_add(1, std::memory_order_relaxed) % size()];
  }

  /// The same worker for equal keys, so their messages stay in order. Text is hashed as text.
  template <class Key>
  [[nodiscard]] Ref<A> for_key(const Key& key) const {
    if constexpr (detail::CharPointer<std::decay_t<const Key>>) {
      return for_key(std::string_view{key});
    } else {
      return (*this)[detail::spread_hash(key) % size()];
    }
  }

  template <class M>
  void send_to_all(const M& message) const {
    for (const Ref<A> worker : *this) worker.send(message);
  }

  /// Asks each now. Awaiting gives their answers in order, as `when_all` does.
  template <class M>
  auto ask_all(const M& message, Delay limit = default_ask_limit) const {
    std::vector<decltype(next().ask(message))> answers;
    for (const Ref<A> worker : *this) answers.push_back(worker.ask(message, limit));
    return when_all(answers);
  }

  void stop() const {
    for (const Ref<A> worker : *this) worker.stop();
  }

  [[nodiscard]] std::size_t size() const { return group_->refs.size(); }
  Ref<A> operator[](std::size_t index) const { return group_->refs.at(index); }
  [[nodiscard]] auto begin() const { return group_->refs.cbegin(); }
  [[nodiscard]] auto end() const { return group_->refs.cend(); }

 private:
  struct Group {
    std::vector<Ref<A>> refs;
    std::atomic<std::size_t> turn = 0;
  };

  std::shared_ptr<Group> group_;
};

/// `count` supervised children, each an `A(args...)`, spread over the shards.
template <class A, class... Args>
Workers<A> supervise_workers(std::size_t count, const RestartPolicy& policy = {}, Args&&... args) {
  std::vector<Ref<A>> refs(count);
  for (Ref<A>& ref : refs) ref = supervise_on<A>(any_shard, policy, args...);
  return Workers<A>{std::move(refs)};
}

}  // namespace troupe
