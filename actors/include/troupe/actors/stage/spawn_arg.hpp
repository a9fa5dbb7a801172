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
std::shared_ptr<const void> copy_bytes(const void* first, std::size_t count);
/// Until the actor's object has been destroyed.
void keep_for_life(Cell& cell, std::shared_ptr<const void> memory);

/// A const array of characters or bytes may be a literal or a member of something short-lived, and
/// its type does not say which. The constructor gets a pointer to a copy, which it may keep as it
/// could a literal.
template <class Element>
class CopiedArray {
 public:
  template <std::size_t size>
  explicit CopiedArray(const Element (&array)[size]) : copy_(copy_bytes(array, sizeof array)) {}

  const Element* lend_to(Cell& cell) const {
    keep_for_life(cell, copy_);
    return static_cast<const Element*>(copy_.get());
  }

 private:
  std::shared_ptr<const void> copy_;
};

template <class T>
inline constexpr bool is_text_or_bytes =
    (std::is_scalar_v<T> && sizeof(T) == 1) || std::is_same_v<T, wchar_t> ||
    std::is_same_v<T, char16_t> || std::is_same_v<T, char32_t>;

template <class Arg, class Array = std::remove_reference_t<Arg>>
auto spawn_arg_type() {
  using Element = std::remove_extent_t<Array>;
  if constexpr (std::is_unbounded_array_v<Array>) {
    return std::type_identity<Element*>{};  // it is defined elsewhere, and so is static
  } else if constexpr (!std::is_array_v<Array> || std::is_same_v<Element, char>) {
    return std::type_identity<Kept<Arg>>{};
  } else {
    static_assert(std::is_const_v<Element> && is_text_or_bytes<std::remove_const_t<Element>>,
                  "this array would not be copied: give spawn a std::array or a std::vector, or "
                  "std::data(array) if that outlives the actor");
    return std::type_identity<CopiedArray<std::remove_const_t<Element>>>{};
  }
}

/// What an argument of the forwarded type `Arg` is kept as.
template <class Arg>
using SpawnArg = typename decltype(spawn_arg_type<Arg>())::type;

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
