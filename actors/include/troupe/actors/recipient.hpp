#pragma once

#include <compare>
#include <concepts>
#include <type_traits>
#include <utility>

#include "troupe/actors/ref.hpp"
#include "troupe/actors/stage/inlet.hpp"

namespace troupe {

template <class A, class Key>
class KeyedRef;

/// A ref to any actor that handles the listed messages. An entry is a message type, or `R(M)` for
/// one whose answer is an `R`. A `Ref` converts to it, and so do `keyed[key]` and a `Recipient`
/// with a longer list. It is as safe to keep as a `Ref`, and its calls mean the same. One that
/// stands for a key throws `Misuse` where one actor is needed: from `kill`, `started` and
/// `stopped`, and when it is watched or subscribed.
template <class... Signatures>
class Recipient : detail::InletFor<Signatures>... {
 public:
  Recipient() = default;
  // With no move operations, one that was moved from still works.
  Recipient(const Recipient&) = default;
  Recipient& operator=(const Recipient&) = default;

  template <class A>
  Recipient(Ref<A> ref) : Recipient({ref.id()}, &detail::inlet_of<A, Signatures>...) {}

  template <class... Wider>
    requires(detail::Offers<Signatures, Wider...> && ...)
  Recipient(const Recipient<Wider...>& wider)
      : Recipient(wider.to_, wider.template inlet<detail::MessageIn<Signatures>>()...) {}

  template <class A, class Key>
  Recipient(const KeyedRef<A, Key>& key)
      : Recipient(key.destination(), &detail::inlet_of<KeyedRef<A, Key>, Signatures>...) {}

  template <class M, class Message = std::decay_t<M>>
  void send(M&& message) const {
    if constexpr (check_listed<Message>()) {
      inlet<Message>()->send(to_, static_cast<detail::Moved<M>>(std::forward<M>(message)));
    }
  }

  template <class M>
  Push push(M&& message, WaitLimit limit = detail::usual_push_limit) const {
    send(std::forward<M>(message));
    return {id(), inlet<std::decay_t<M>>()->activity, limit};
  }

  /// A message that is listed with no answer can be asked only if its handler gives none.
  template <class M, class Message = std::decay_t<M>>
  auto ask(M&& message, WaitLimit limit = detail::usual_ask_limit) const {
    if constexpr (check_listed<Message>()) {
      detail::check_ask(id(), *inlet<Message>()->activity);
      return inlet<Message>()->ask(to_, static_cast<detail::Moved<M>>(std::forward<M>(message)),
                                   limit);
    }
  }

  void stop() const { to_.key ? to_.key->stop() : detail::stop_actor(id()); }
  void kill() const { detail::kill_actor(id()); }
  Future<> started() const { return detail::await_start(id(), detail::start_of<Recipient>); }
  Future<> stopped() const { return detail::await_end(id(), detail::end_of<Recipient>); }

  [[nodiscard]] Id id() const { return to_.id; }
  [[nodiscard]] unsigned shard() const { return id().shard(); }
  explicit operator bool() const { return static_cast<bool>(id()); }
  friend bool operator==(const Recipient& a, const Recipient& b) {
    return a.to_.id == b.to_.id && a.to_.key == b.to_.key;
  }
  friend auto operator<=>(const Recipient& a, const Recipient& b) {
    if (a.id() != b.id() || !a.to_.key) return a.id() <=> b.id();
    return a.to_.key->serial <=> b.to_.key->serial;
  }

  /// How an `M` gets to the actor. For the library's own use.
  template <class M>
  [[nodiscard]] auto inlet() const {
    return detail::pick_inlet<M>(static_cast<const detail::InletFor<Signatures>&>(*this)...);
  }

 private:
  template <class...>
  friend class Recipient;

  explicit Recipient(detail::Destination to, const detail::Inlet<Signatures>*... inlets)
      : detail::InletFor<Signatures>{inlets}..., to_(std::move(to)) {}

  template <class M>
  static constexpr bool check_listed() {
    constexpr bool is_listed = (std::is_same_v<M, detail::MessageIn<Signatures>> || ...);
    static_assert(is_listed, "this Recipient does not list exactly this message type");
    return is_listed;
  }

  detail::Destination to_;
};

/// A `Ref` or a `Recipient`.
template <class T>
concept Address = requires(const T& address) {
  { address.id() } -> std::same_as<Id>;
};

/// So that `stopped.who == worker` reads as it should.
template <Address T>
bool operator==(const T& address, Id id) {
  return address.id() == id;
}

}  // namespace troupe

template <class... Signatures>
struct std::hash<troupe::Recipient<Signatures...>> {
  std::size_t operator()(const troupe::Recipient<Signatures...>& recipient) const noexcept {
    return hash<troupe::Id>{}(recipient.id());
  }
};

/// As its id.
template <class... Signatures>
struct fmt::formatter<troupe::Recipient<Signatures...>> : fmt::formatter<troupe::Id> {
  auto format(const troupe::Recipient<Signatures...>& recipient,
              fmt::format_context& context) const {
    return formatter<troupe::Id>::format(recipient.id(), context);
  }
};
