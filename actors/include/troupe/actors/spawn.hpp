#pragma once

#include <concepts>
#include <exception>
#include <type_traits>
#include <utility>

#include "troupe/actors/actor.hpp"
#include "troupe/actors/stage/spawn_arg.hpp"
#include "troupe/core/pooled.hpp"

namespace troupe {
namespace detail {

template <class A>
inline constexpr bool is_poolable = alignof(A) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__;

template <class A, class... Args>
A* create_actor(Args&&... args) {
  if constexpr (is_poolable<A>) {
    void* memory = allocate(sizeof(A));
    try {
      return ::new (memory) A(std::forward<Args>(args)...);
    } catch (...) {
      deallocate(memory, sizeof(A));
      throw;
    }
  } else {
    return new A(std::forward<Args>(args)...);
  }
}

template <class A>
inline constexpr Activity destruction_of{type_name<A>, "its destructor"};

template <class A>
void destroy_actor(void* object) noexcept {
  here->activity.store(&destruction_of<A>, std::memory_order_relaxed);
  if constexpr (is_poolable<A>) {
    static_cast<A*>(object)->A::~A();
    deallocate(object, sizeof(A));
  } else {
    delete static_cast<A*>(object);
  }
}

template <class A, class M>
constexpr auto lifecycle_handler() -> void (*)(Cell&) {
  if constexpr (handles_optional<A, M>()) {
    return [](Cell& cell) {
      here->activity.store(&activity_of<A, M>, std::memory_order_relaxed);
      handle<A, M>(cell, M{}, {});
    };
  } else {
    return nullptr;
  }
}

template <class A>
inline constexpr ActorType actor_type{type_name<A>,
                                      {type_name<A>, "a started task"},
                                      &destroy_actor<A>,
                                      lifecycle_handler<A, Started>(),
                                      lifecycle_handler<A, Stopping>()};

template <class A>
inline constexpr Activity construction_of{type_name<A>, "its constructor"};

/// Constructs an `A` in a vacant or unbuilt cell, and starts it. It is a step, so it is only for
/// code that the loop calls directly.
template <class A, class... Args>
void build(Cell& cell, Args&&... args) noexcept {
  static_assert(IsDefined<A>, "define this actor somewhere in the file that spawns it");
  static_assert(!IsDefined<A> || std::derived_from<A, Actor<A>>,
                "an actor A must derive from troupe::Actor<A>");
  if constexpr (IsDefined<A>) {
    if (!begin_build(cell, actor_type<A>)) return;
    here->activity.store(&construction_of<A>, std::memory_order_relaxed);
    A* object = nullptr;
    try {
      object = create_actor<A>(constructor_arg(cell, std::forward<Args>(args))...);
    } catch (...) {
      doom(cell, std::current_exception(), &construction_of<A>);
    }
    end_build(cell, object);
  }
}

template <class Build>
std::byte* run_build(Record& record, Resident*) noexcept {
  expect_newborn();
  Envelope<Build>::payload_of(record)(*this_stage().cells.at(record.target.slot()));
  Envelope<Build>::discard(record);
  build_newborn();
  return Envelope<Build>::after(record);
}

/// Has the shard of the freshly leased `id` call `build(cell)`.
template <class A, class Build>
[[gnu::always_inline]] inline void post_build(Id id, Build build) {
  const RecordType& type =
      record_type<Build, &run_build<Build>, construction_of<A>, RecordKind::request>;
  if (this_stage().room_for_newborn > 0 && id.port() == here->port) {
    auto content = Envelope<Build>::pack(std::move(build));
    ::new (place_for_newborn(type.size)) Envelope<Build>{{&type, id}, std::move(content)};
  } else {
    post<Build>(type, id, std::move(build));
  }
}

}  // namespace detail

/// For `spawn_on`: each shard in turn.
inline constexpr unsigned any_shard = detail::next_shard_in_turn;

/// Starts an `A(args...)` on `shard`. The arguments are copied or moved now; the constructor runs
/// later, on that shard. The ref is usable at once.
template <class A, class... Args>
Ref<A> spawn_on(unsigned shard, Args&&... args) {
  auto build = [... kept = detail::SpawnArg<Args>(std::forward<Args>(args))](
                   detail::Cell& cell) mutable { detail::build<A>(cell, std::move(kept)...); };
  const Id id = detail::lease_id(shard);
  detail::post_build<A>(id, std::move(build));
  return Ref<A>{id};
}

/// As `spawn_on`, on this shard.
template <class A, class... Args>
Ref<A> spawn(Args&&... args) {
  const detail::Context& context = detail::shard_context("spawn()");
  return spawn_on<A>(context.port - context.first_port, std::forward<Args>(args)...);
}

}  // namespace troupe
