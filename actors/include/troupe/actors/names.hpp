#pragma once

// Names for actors, shared by all shards of a runtime. Each call takes effect at once and takes a
// lock, so keep the ref rather than looking it up for every message.

#include <string_view>

#include "troupe/actors/ref.hpp"

namespace troupe {

/// Another actor has the name.
class NameTaken : public Error {
 public:
  using Error::Error;
};

namespace detail {

// The address of an activity tells types apart.
void add_name(std::string_view name, Id actor, const Activity& type);
Id find_name(std::string_view name, const Activity& type);

}  // namespace detail

/// The name is the actor's until that ends for good, so it outlasts restarts. Registering it again
/// for the same actor does nothing. Names match exactly, and an actor may have several.
template <class A>
void register_name(std::string_view name, Ref<A> actor) {
  detail::add_name(name, actor.id(), detail::activity_of<A, void>);
}

/// Returns whether anyone had the name.
bool unregister_name(std::string_view name);

/// An empty ref if nobody has the name. Throws `Misuse` if its actor is not an `A`.
template <class A>
Ref<A> lookup(std::string_view name) {
  return Ref<A>{detail::find_name(name, detail::activity_of<A, void>)};
}

}  // namespace troupe
