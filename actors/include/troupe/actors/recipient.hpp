#pragma once

#include <compare>
#include <concepts>
#include <type_traits>
#include <utility>

#include "troupe/actors/ref.hpp"
#include "troupe/actors/stage/inlet.hpp"

namespace troupe {

/// A ref to any actor that handles the listed messages. An entry is a message type, or `R(M)` for
/// one whose answer is an `R`. A `Ref` converts to it, and so does a `Recipient` with a longer
/// list. It is as cheap to copy and as safe to keep as a `Ref`, and its calls mean the same.
template <class... Signatures>
class Recipient : detail::InletFor<Signatures>... {
 public:
  Recipient() = default;

  template <class A>
  Recipient(Ref<A> ref) : Recipient(ref.id(), &detail::inlet_of<A, Signatures>...) {}

  template <class... Wider>
    requires(detail::Offers<Signatures, Wider...> && ...)
  Recipient(const Recipient<Wider...>& wider)
      : Recipient(wider.id(), wider.template inlet<detail::MessageIn<Signatures>>()...) {}

  /// For a stand-in that brings its own ways of taking each message. They must outlive all copies.
  explicit Recipient(Id id, const detail::Inlet<Signatures>*... inlets)
      : detail::InletFor<Signatures>{inlets}..., id_(id) {}

  template <class M, class Message = std::decay_t<M>>
  void send(M&& message) const {
    if constexpr (check_listed<Message>()) {
      inlet<Message>()->send(id_, static_cast<detail::Moved<M>>(std::forward<M>(message)));
    }
  }

  template <class M>
  Push push(M&& message, Delay limit = default_push_limit) const {
    send(std::forward<M>(message));
    return {id_, inlet<std::decay_t<M>>()->activity, limit.length()};
  }

  /// A message that is listed with no answer can be asked only if its handler gives none.
  template <class M, class Message = std::decay_t<M>>
  auto ask(M&& message, Delay limit = default_ask_limit) const {
    if constexpr (check_listed<Message>()) {
      detail::check_ask(id_, *inlet<Message>()->activity);
      return inlet<Message>()->ask(id_, static_cast<detail::Moved<M>>(std::forward<M>(message)),
                                   limit.length());
    }
  }

  void stop() const { detail::stop_actor(id_); }
  void kill() const { detail::kill_actor(id_); }
  Future<> started() const { return detail::await_start(id_, detail::start_of<Recipient>); }
  Future<> stopped() const { return detail::await_end(id_, detail::end_of<Recipient>); }

  [[nodiscard]] Id id() const { return id_; }
  [[nodiscard]] unsigned shard() const { return id_.shard(); }
  explicit operator bool() const { return static_cast<bool>(id_); }
  friend bool operator==(const Recipient& a, const Recipient& b) { return a.id_ == b.id_; }
  friend auto operator<=>(const Recipient& a, const Recipient& b) { return a.id_ <=> b.id_; }

  /// How an `M` gets to the actor. For the library's own use.
  template <class M>
  [[nodiscard]] auto inlet() const {
    return detail::pick_inlet<M>(static_cast<const detail::InletFor<Signatures>&>(*this)...);
  }

 private:
  template <class M>
  static constexpr bool check_listed() {
    constexpr bool is_listed = (std::is_same_v<M, detail::MessageIn<Signatures>> || ...);
    static_assert(is_listed, "this Recipient does not list exactly this message type");
    return is_listed;
  }

  Id id_;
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
