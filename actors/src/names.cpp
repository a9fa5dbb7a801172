#include "troupe/actors/names.hpp"

#include <fmt/format.h>

#include <mutex>

#include "company.hpp"
#include "names.hpp"

namespace troupe {
namespace detail {
namespace {

NameRegistry& name_registry(const char* call) {
  shard_context(call);
  return this_company().system.names();
}

bool is_same_type(const TypeIdentity& one, const TypeIdentity& other) {
  if (one.binary == other.binary) return &one == &other;
  const auto is_private_to_a_file = [](std::string_view signature) {
    return signature.find("(anonymous ") != std::string_view::npos ||
           signature.find("{anonymous}") != std::string_view::npos;
  };
  return one.name == other.name && !is_private_to_a_file(one.signature) &&
         !is_private_to_a_file(other.signature);
}

}  // namespace

// It watches on the actor's shard, so the name is free by the time that anyone hears of the end.
struct Registration final : Watcher {
  Registration(std::string_view as, Id of, const TypeIdentity& of_type)
      : name(as), actor(of), type(of_type) {}
  ~Registration() = default;

  void on_ended(Id /*actor*/, const std::exception_ptr& /*error*/) noexcept override {
    NameRegistry& names = this_company().system.names();
    const std::lock_guard lock{names.mutex};
    const auto found = names.by_name.find(name);
    if (found != names.by_name.end() && found->second.get() == this) names.by_name.erase(found);
  }
  [[nodiscard]] bool reports_errors() const override { return false; }

  const std::string name;
  const Id actor;
  const TypeIdentity& type;
  bool is_withdrawn = false;  // news of that may come from a third shard, and so come first
};

void add_name(std::string_view name, Id actor, const TypeIdentity& type) {
  NameRegistry& names = name_registry("register_name()");
  if (actor.port() - here->first_port >= here->shard_count) {
    throw Misuse(fmt::format("the name \"{}\" needs an actor of this runtime", name));
  }
  const auto registration = std::make_shared<Registration>(name, actor, type);
  {
    const std::lock_guard lock{names.mutex};
    const auto [entry, is_new] = names.by_name.try_emplace(registration->name, registration);
    const Registration& holder = *entry->second;
    if (holder.actor != actor) {
      throw NameTaken(fmt::format("the name \"{}\" belongs to {}", name,
                                  describe_actor(holder.type.name, holder.actor)));
    }
    if (!is_new) return;
  }
  const auto attach = [registration] {
    if (!registration->is_withdrawn) add_watcher(registration->actor, *registration);
  };
  actor.port() == here->port ? attach() : post_call(actor, attach);
}

Id find_name(std::string_view name, const TypeIdentity& type) {
  NameRegistry& names = name_registry("lookup()");
  const std::shared_lock lock{names.mutex};
  const auto found = names.by_name.find(name);
  if (found == names.by_name.end()) return {};
  if (!is_same_type(found->second->type, type)) {
    throw Misuse(fmt::format("the name \"{}\" belongs to a {}, not to a {}", name,
                             found->second->type.name, type.name));
  }
  return found->second->actor;
}

}  // namespace detail

bool unregister_name(std::string_view name) {
  detail::NameRegistry& names = detail::name_registry("unregister_name()");
  const std::lock_guard lock{names.mutex};
  const auto found = names.by_name.find(name);
  if (found == names.by_name.end()) return false;
  detail::post_call(found->second->actor, [registration = found->second] {
    registration->is_withdrawn = true;
    registration->unlink();
  });
  names.by_name.erase(found);
  return true;
}

}  // namespace troupe
