#pragma once

// How the arguments of an actor's constructor are kept until it runs.

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "troupe/actors/stage/cell.hpp"
#include "troupe/core/owning.hpp"

namespace troupe::detail {

/// With zeros after it, so that text always ends.
std::shared_ptr<const void> copy_array(const void* first, std::size_t bytes, std::size_t alignment);
/// Until the actor's object has been destroyed.
void keep_for_life(Cell& cell, std::shared_ptr<const void> memory);

/// A const array may be a literal or a member of something short-lived, and its type does not say
/// which. The constructor gets a pointer to a copy, which it may keep as it could a literal.
template <class Element>
class CopiedArray {
 public:
  template <std::size_t size>
  explicit CopiedArray(const Element (&array)[size])
      : copy_(copy_array(array, sizeof array, alignof(Element))) {}

  const Element* lend_to(Cell& cell) const {
    keep_for_life(cell, copy_);
    return static_cast<const Element*>(copy_.get());
  }

 private:
  std::shared_ptr<const void> copy_;
};

template <class Arg>
struct SpawnArgFor : std::type_identity<Kept<Arg>> {};

template <class Element, std::size_t size>
struct SpawnArgFor<const Element (&)[size]> : std::type_identity<CopiedArray<Element>> {
  static_assert(std::is_trivially_copyable_v<Element>,
                "this array would not be copied: give spawn a std::array or a std::vector");
};

template <class Element, std::size_t size>
struct SpawnArgFor<const Element[size]> : SpawnArgFor<const Element (&)[size]> {};

/// What an argument of the forwarded type `Arg` is kept as.
template <class Arg>
using SpawnArg = typename SpawnArgFor<Arg>::type;

template <class T>
inline constexpr bool is_copied_array = false;
template <class Element>
inline constexpr bool is_copied_array<CopiedArray<Element>> = true;

/// What the constructor gets for an argument that was kept.
template <class Arg>
decltype(auto) constructor_arg(Cell& cell, Arg&& kept) {
  if constexpr (is_copied_array<std::remove_cvref_t<Arg>>) {
    return kept.lend_to(cell);
  } else {
    return std::forward<Arg>(kept);
  }
}

}  // namespace troupe::detail
