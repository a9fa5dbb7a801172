#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>

/// Lets a struct cross between nodes. Write it after the struct, in the same namespace:
///
///     struct Add { int n; };
///     TROUPE_MESSAGE(Add, n);
///
/// The names of the type and its fields are what travels. Leaving a field out is a compile error.
#define TROUPE_MESSAGE(Type, ...)                                                                \
  [[maybe_unused]] constexpr std::string_view troupe_message_name(const Type*) { return #Type; } \
  template <class TroupeMessage, class TroupeVisitor>                                            \
    requires std::same_as<std::remove_const_t<TroupeMessage>, Type>                              \
  void troupe_visit_fields([[maybe_unused]] TroupeMessage& troupe_message,                       \
                           [[maybe_unused]] TroupeVisitor troupe_visitor) {                      \
    __VA_OPT__([[maybe_unused]] const auto& [__VA_ARGS__] = troupe_message;                      \
               TROUPE_RESCAN(TROUPE_VISIT(__VA_ARGS__)))                                         \
  }                                                                                              \
  static_assert(std::is_empty_v<Type> __VA_OPT__(|| true), "name each field of " #Type)

// The preprocessor has no loops. Each rescan expands one more field, and there are over 64.
#define TROUPE_VISIT(field, ...)                \
  troupe_visitor(#field, troupe_message.field); \
  __VA_OPT__(TROUPE_VISIT_LATER TROUPE_PARENTHESES(__VA_ARGS__))
#define TROUPE_VISIT_LATER() TROUPE_VISIT
#define TROUPE_PARENTHESES ()
#define TROUPE_RESCAN(...) TROUPE_SCAN16(TROUPE_SCAN16(TROUPE_SCAN16(TROUPE_SCAN16(__VA_ARGS__))))
#define TROUPE_SCAN16(...) TROUPE_SCAN4(TROUPE_SCAN4(TROUPE_SCAN4(TROUPE_SCAN4(__VA_ARGS__))))
#define TROUPE_SCAN4(...) TROUPE_SCAN(TROUPE_SCAN(TROUPE_SCAN(TROUPE_SCAN(__VA_ARGS__))))
#define TROUPE_SCAN(...) __VA_ARGS__

namespace troupe::cluster {

/// A type declared with `TROUPE_MESSAGE`.
template <class M>
concept Message = std::default_initializable<M> && requires(const M* message) {
  { troupe_message_name(message) } -> std::same_as<std::string_view>;
};

template <Message M>
inline constexpr std::string_view message_name =
    troupe_message_name(static_cast<const M*>(nullptr));

}  // namespace troupe::cluster
