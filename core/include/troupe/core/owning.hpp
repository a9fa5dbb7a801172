#pragma once

// What may be handed to code that runs later or elsewhere: values, never views of the caller's
// data.

#include <string>
#include <string_view>
#include <type_traits>

namespace troupe::detail {

template <class T>
concept CharPointer = std::is_same_v<T, const char*> || std::is_same_v<T, char*>;

/// `std::string_view`, `std::span` and the like, and C strings.
template <class T>
concept View = CharPointer<T> || std::ranges::enable_borrowed_range<T>;

/// Anything that refers to data which it does not own, as far as its type tells.
template <class T>
concept Borrowing = View<T> || !std::is_same_v<std::unwrap_reference_t<T>, T> ||
                    (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>);

/// How an argument of the forwarded type `Arg` is kept for later: text becomes a `std::string`.
template <class Arg, class Plain = std::decay_t<Arg>>
using Kept = std::conditional_t<CharPointer<Plain> || std::is_same_v<Plain, std::string_view>,
                                std::string, Plain>;

}  // namespace troupe::detail
