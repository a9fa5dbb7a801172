#pragma once

#include <initializer_list>
#include <string_view>

namespace troupe::detail {

template <class T>
constexpr std::string_view signature_naming() {
  return __PRETTY_FUNCTION__;
}

/// The name of `T` as the compiler spells it, with no RTTI. `T` may be incomplete.
template <class T>
inline constexpr std::string_view type_name = [] {
  constexpr std::string_view known = signature_naming<double>();
  constexpr auto before = known.find("double");
  constexpr auto after = known.size() - before - std::string_view{"double"}.size();
  std::string_view name = signature_naming<T>();
  name = name.substr(before, name.size() - before - after);
  for (const std::string_view noise : {"(anonymous namespace)::", "{anonymous}::"}) {
    if (name.starts_with(noise)) name.remove_prefix(noise.size());
  }
  return name;
}();

/// Who is doing what, for errors and reports. Both names are empty for the runtime's own work.
struct Activity {
  std::string_view actor;
  std::string_view message;
};

template <class A, class M>
inline constexpr Activity activity_of{type_name<A>, type_name<M>};

}  // namespace troupe::detail
