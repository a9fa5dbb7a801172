#pragma once

// What depends on the types of a keyed actor, its key and its messages.

#include <memory>
#include <type_traits>
#include <utility>

#include "troupe/actors/spawn.hpp"
#include "troupe/actors/stage/keyspace.hpp"

namespace troupe::detail {

/// The standard hash of a number is the number, but each bit of this one depends on all of it. It
/// has no seed, so that a simulation replays.
template <class Key>
std::uint64_t spread_hash(const Key& key) {
  std::uint64_t hash = std::hash<Key>{}(key);
  hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9;
  return hash ^ (hash >> 32);
}

struct NamesCanRetire {
  int can_retire;
};
template <class A>
struct AlsoNamesCanRetire : A, NamesCanRetire {};

/// Public or not: the name is ambiguous in a class that has it from two bases.
template <class A>
concept HasMemberCanRetire = requires(A& actor) {
  actor.can_retire();
} || (!std::is_final_v<A> && !requires { &AlsoNamesCanRetire<A>::can_retire; });

template <class A, class Key, class Build>
class KeyedFactoryOf final : public KeyedFactory {
 public:
  explicit KeyedFactoryOf(Build build) : KeyedFactory(type_name<A>), build_(std::move(build)) {}

 private:
  void build(Cell& cell, const KeyEntry& entry) const noexcept override {
    build_(cell, static_cast<const KeyEntryOf<Key>&>(entry).key);
  }

  [[nodiscard]] bool can_retire(const Cell& cell) const override {
    if constexpr (requires(const A& actor) { actor.can_retire(); }) {
      return static_cast<const A*>(cell.object)->can_retire();
    } else {
      static_assert(
          !HasMemberCanRetire<A>,
          "can_retire would never be called: declare it as public `bool can_retire() const`");
      return true;
    }
  }

  Build build_;
};

template <class A, class Key, class... Args>
std::unique_ptr<KeyedFactory> make_keyed_factory(Args&&... args) {
  auto build = [... kept = SpawnArg<Args>(std::forward<Args>(args))](Cell& cell, const auto& key) {
    detail::build<A>(cell, key, kept...);
  };
  return std::make_unique<KeyedFactoryOf<A, Key, decltype(build)>>(std::move(build));
}

template <class A>
struct Resolve {
  static constexpr Activity activity{type_name<A>, "resolve()"};
  static constexpr RecordKind kind = RecordKind::request;
  void operator()(Cell& cell) { promise.set_value(Ref<A>{cell.id()}); }
  Promise<Ref<A>> promise;
};

struct StopByKey {
  static constexpr Activity activity{"", "a request to stop"};
  static constexpr RecordKind kind = RecordKind::request;
  void operator()(Cell& cell) const { request_stop(cell); }
};

template <class Step>
class LetterOf final : public Letter {
 public:
  explicit LetterOf(Step&& step) : Letter(Step::activity, Step::kind), step_(std::move(step)) {}

 private:
  void open(Cell& cell) override { step_(cell); }

  bool try_to_fail(const std::exception_ptr& error) noexcept override {
    if constexpr (requires { step_.promise; }) step_.promise.set_error(error);
    return requires { step_.promise; };
  }

  Step step_;
};

/// A step on its way to a key's shard.
template <class Key, class Step>
struct KeyedCall {
  static const RecordType& type() {
    return record_type<KeyedCall, &run_call<KeyedCall>, Step::activity, Step::kind>;
  }

  void operator()() {
    KeyEntry* entry = directory->find(hash, key);
    if (entry != nullptr && entry->try_use()) [[likely]] {
      deliver_step<Step>(entry->actor(), std::move(step));
    } else if (entry != nullptr) {
      entry->accept(std::make_unique<LetterOf<Step>>(std::move(step)));
    } else if constexpr (!std::is_same_v<Step, StopByKey>) {
      directory->add(std::make_unique<KeyEntryOf<Key>>(hash, std::move(key)),
                     std::make_unique<LetterOf<Step>>(std::move(step)));
    }
  }

  Directory* directory;
  std::uint64_t hash;
  Key key;
  Step step;
};

}  // namespace troupe::detail
