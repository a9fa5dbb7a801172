#pragma once

// How each C++ type is written and read. docs/cluster-wire.md has the same table in words.

#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "troupe/cluster/errors.hpp"
#include "troupe/cluster/message.hpp"
#include "troupe/cluster/wire/value.hpp"
#include "troupe/cluster/wire/writer.hpp"
#include "troupe/core/bytes.hpp"

namespace troupe::cluster::wire {

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Length = std::same_as<T, std::chrono::duration<typename T::rep, typename T::period>>;
template <class T>
concept Date = std::same_as<T, std::chrono::sys_time<typename T::duration>>;
template <class T>
concept Collection =
    requires(T items, typename T::value_type item) { items.insert(items.end(), std::move(item)); };
template <class T>
concept Map = Collection<T> && requires { typename T::mapped_type; };

template <class T>
void write(Writer& out, const T& value) {
  if constexpr (Message<T>) {
    std::size_t count = 0;
    troupe_visit_fields(value, [&](std::string_view, const auto&) { ++count; });
    out.begin_map(count);
    troupe_visit_fields(value, [&](std::string_view name, const auto& field) {
      out.text(name);
      wire::write(out, field);
    });
    out.end();
  } else if constexpr (std::same_as<T, bool>) {
    out.boolean(value);
  } else if constexpr (std::unsigned_integral<T>) {
    out.natural(value);
  } else if constexpr (std::signed_integral<T>) {
    out.integer(value);
  } else if constexpr (std::floating_point<T>) {
    out.real(value);
  } else if constexpr (std::is_enum_v<T>) {
    wire::write(out, static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    out.text(value);
  } else if constexpr (std::same_as<T, Bytes>) {
    out.binary(value.view());
  } else if constexpr (Optional<T>) {
    value ? wire::write(out, *value) : out.nil();
  } else if constexpr (Length<T>) {
    wire::write(out, value.count());
  } else if constexpr (Date<T>) {
    wire::write(out, value.time_since_epoch());
  } else if constexpr (Map<T>) {
    out.begin_map(value.size());
    for (const auto& [key, item] : value) {
      wire::write(out, key);
      wire::write(out, item);
    }
    out.end();
  } else {
    static_assert(Collection<T>, "this type cannot cross nodes: declare it with TROUPE_MESSAGE");
    out.begin_array(value.size());
    for (const typename T::value_type& item : value) wire::write(out, item);
    out.end();
  }
}

template <class T>
T read(const Value& in);

/// A field that is missing keeps its default, as does one that is nil and not optional.
template <Message M>
M read_fields(const Value& in) {
  static_cast<void>(in.first(Value::Kind::map));
  M message{};
  troupe_visit_fields(message, [&]<class Field>(std::string_view name, Field& field) {
    const Value* found = in.find(name);
    if (found == nullptr || (found->kind == Value::Kind::nil && !Optional<Field>)) return;
    try {
      field = read<Field>(*found);
    } catch (const Unreadable&) {
      rethrow_in_field(name);
    }
  });
  return message;
}

template <class T>
T read(const Value& in) {
  if constexpr (Message<T>) {
    return read_fields<T>(in);
  } else if constexpr (std::same_as<T, bool>) {
    return in.as_boolean();
  } else if constexpr (std::unsigned_integral<T>) {
    return static_cast<T>(in.as_natural(std::numeric_limits<T>::max()));
  } else if constexpr (std::signed_integral<T>) {
    using Limits = std::numeric_limits<T>;
    return static_cast<T>(in.as_integer(Limits::min(), Limits::max()));
  } else if constexpr (std::floating_point<T>) {
    return static_cast<T>(in.as_real());
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(read<std::underlying_type_t<T>>(in));
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, Bytes>) {
    return T{in.as_text()};
  } else if constexpr (Optional<T>) {
    return in.kind == Value::Kind::nil ? T{} : T{read<typename T::value_type>(in)};
  } else if constexpr (Length<T>) {
    return T{read<typename T::rep>(in)};
  } else if constexpr (Date<T>) {
    return T{read<typename T::duration>(in)};
  } else if constexpr (Map<T>) {
    T items;
    for (const Value* key = in.first(Value::Kind::map); key != in.next();) {
      items.emplace(read<typename T::key_type>(*key), read<typename T::mapped_type>(*key->next()));
      key = key->next()->next();
    }
    return items;
  } else {
    static_assert(Collection<T>, "this type cannot cross nodes: declare it with TROUPE_MESSAGE");
    T items;
    for (const Value* item = in.first(Value::Kind::array); item != in.next(); item = item->next()) {
      items.insert(items.end(), read<typename T::value_type>(*item));
    }
    return items;
  }
}

/// A view of any value that can be written. The default one is nil.
class Body {
 public:
  Body() = default;
  template <class T>
  static Body of(const T& value) {
    Body body;
    body.value_ = &value;
    body.write_ = [](Writer& out, const void* it) { wire::write(out, *static_cast<const T*>(it)); };
    return body;
  }

  void write(Writer& out) const { write_ != nullptr ? write_(out, value_) : out.nil(); }

 private:
  const void* value_ = nullptr;
  void (*write_)(Writer&, const void*) = nullptr;
};

}  // namespace troupe::cluster::wire
