#pragma once

// Names for actors, shared by all shards of a runtime. Each call takes effect at once and takes a
// lock, so keep the ref rather than looking it up for every message.

#include <string_view>

#include "troupe/actors/ref.hpp"

namespace troupe {

namespace detail {

/// The program and each shared library have their own.
[[gnu::visibility("hidden")]] inline constexpr char this_binary = 0;

/// Tells types apart with no RTTI: by its address within one binary, and between binaries, where
/// hidden visibility gives each its own, by the name.
struct TypeIdentity {
  std::string_view name;
  std::string_view signature;  ///< which also shows an anonymous namespace
  const char* binary;
};

template <class A>
inline constexpr TypeIdentity identity_of{type_name<A>, signature_naming<A>(), &this_binary};

void add_name(std::string_view name, Id actor, const TypeIdentity& type);
Id find_name(std::string_view name, const TypeIdentity& type);

}  // namespace detail

/// The name is the actor's until that ends for good, so it outlasts restarts. Registering it again
/// for the same actor does nothing. Names match exactly, and an actor may have several.
template <class A>
void register_name(std::string_view name, Ref<A> actor) {
  detail::add_name(name, actor.id(), detail::identity_of<A>);
}

/// Returns whether anyone had the name.
bool unregister_name(std::string_view name);

/// An empty ref if nobody has the name. Throws `Misuse` if its actor is not an `A`.
template <class A>
Ref<A> lookup(std::string_view name) {
  return Ref<A>{detail::find_name(name, detail::identity_of<A>)};
}

}  // namespace troupe
