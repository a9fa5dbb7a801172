#pragma once

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

namespace troupe::detail {

struct Nothing {};

template <class T>
using ValueOf = std::conditional_t<std::is_void_v<T>, Nothing, T>;

/// Calls `call`, and turns a `void` result into `Nothing`.
template <class Call>
auto value_of(Call&& call) {
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
    return Nothing{};
  } else {
    return call();
  }
}

/// A value or an exception, once either has been set.
template <class T>
struct Result {
  template <class Call>
  void capture(Call& call) noexcept {
    try {
      value.emplace(value_of(call));
    } catch (...) {
      error = std::current_exception();
    }
  }

  T take() {
    if (error) [[unlikely]] {
      std::rethrow_exception(std::exchange(error, nullptr));
    }
    if constexpr (!std::is_void_v<T>) return std::move(*value);
  }

  std::optional<ValueOf<T>> value;
  std::exception_ptr error;
};

}  // namespace troupe::detail
