#pragma once

// A `std::vector<std::unique_ptr<T>>` claims to be copyable, and so does whatever holds one, yet
// copying it does not compile. So this looks inside, as far as the language allows.

#include <cstddef>
#include <type_traits>
#include <utility>

#include "troupe/core/activity.hpp"

namespace troupe::detail {

template <class T, int depth>
constexpr bool check_copyable();

/// Initialises any field. Like the next, it cannot be copied, so a `std::any` does not just hold
/// it.
struct AnyField {
  AnyField();
  AnyField(const AnyField&) = delete;
  template <class T>
  operator T() const&;
};

/// Initialises a field that is not known to be copyable.
template <int depth>
struct DoubtfulField {
  DoubtfulField();
  DoubtfulField(const DoubtfulField&) = delete;
  template <class T, std::enable_if_t<!check_copyable<T, depth>(), int> = 0>
  operator T() const&;
};

template <class T, class... Fields>
concept InitialisedBy = requires { T{Fields{}...}; };

template <std::size_t>
using AnyFieldAt = AnyField;

template <class T, int depth, std::size_t place, std::size_t... index>
inline constexpr bool is_field_doubtful =
    InitialisedBy<T, std::conditional_t<index == place, DoubtfulField<depth>, AnyField>...>;

/// Counts the fields, one more at a time, and then tries each.
template <class T, int depth, std::size_t... index>
constexpr bool are_fields_copyable() {
  constexpr std::size_t max_fields = 64;
  if constexpr (InitialisedBy<T, AnyFieldAt<index>...> &&
                !InitialisedBy<T, AnyFieldAt<index>..., AnyField> &&
                !requires { T{AnyFieldAt<index>{}..., {}}; }) {
    return !(is_field_doubtful<T, depth, index, index...> || ...);
  } else if constexpr (sizeof...(index) == max_fields) {
    return false;
  } else {
    return are_fields_copyable<T, depth, index..., sizeof...(index)>();
  }
}

template <class T, int depth>
inline constexpr bool are_arguments_copyable = true;
template <template <class...> class Holder, class... Held, int depth>
inline constexpr bool are_arguments_copyable<Holder<Held...>, depth> =
    (check_copyable<std::remove_cv_t<Held>, depth>() && ...);

/// Then it copies no container.
template <class T>
concept CopiesWithoutThrowing = std::is_class_v<T> && std::is_nothrow_copy_constructible_v<T>;

template <class T, int depth>
constexpr bool check_copyable() {
  // Only a type that holds its own kind is this deep, and all its parts have been seen by now.
  constexpr int max_depth = 12;
  if constexpr (!std::is_class_v<T> || depth == max_depth || CopiesWithoutThrowing<T>) {
    return true;
  } else if constexpr (!std::is_copy_constructible_v<T>) {
    return false;
  } else if constexpr (std::is_aggregate_v<T>) {
    return are_fields_copyable<T, depth + 1>();
  } else if constexpr (type_name<T>.starts_with("std::")) {
    return are_arguments_copyable<T, depth + 1>;
  } else {
    return type_name<T>.starts_with("troupe::");
  }
}

/// Whether copying a `T` is known to compile. A class of the program's own with private members is
/// not, unless its copy cannot throw.
template <class T>
concept SurelyCopyable = check_copyable<T, 0>();

}  // namespace troupe::detail
