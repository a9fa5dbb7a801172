#pragma once

// Joins a connection's framer to whoever wants its messages: an actor, or a waiting coroutine.

#include <cstdint>
#include <exception>
#include <system_error>
#include <utility>
#include <variant>

#include "troupe/actors/ref.hpp"
#include "troupe/net/framing.hpp"
#include "troupe/net/handle_event.hpp"
#include "troupe/net/stream_ref.hpp"

namespace troupe::detail {

/// The optional that `F` gives.
template <net::Framer F>
using Framed = decltype(std::declval<F&>().next(std::declval<net::Input&>()));

template <class F>
concept BoundsItsInput = requires(F framer) { framer.max_bytes; };

class Framing {
 public:
  explicit Framing(bool bounded) : is_bounded(bounded) {}
  virtual ~Framing() = default;

  /// Frames one message and passes it on, or returns false for more input. It throws what the
  /// framer throws. Passing the message on may destroy this object.
  virtual bool next(net::Input& input) = 0;

  const bool is_bounded;
};

class StreamReader : public Framing {
 public:
  using Framing::Framing;
  virtual void deliver_closed(net::Closed closed) = 0;

  std::uint32_t life = 0;  ///< of the actor, when it began to read
};

/// Its calls come inside a step of the actor.
template <class A, class F>
class ActorReader final : public StreamReader {
 public:
  explicit ActorReader(F&& framer) : StreamReader(BoundsItsInput<F>), framer_(std::move(framer)) {}

  bool next(net::Input& input) override {
    Framed<F> message = framer_.next(input);
    if (message) deliver(std::move(*message));
    return message.has_value();
  }

  void deliver_closed(net::Closed closed) override { deliver(std::move(closed)); }

 private:
  template <class... Kinds>
  static void deliver(std::variant<Kinds...>&& message) {
    std::visit([](auto& kind) { deliver(std::move(kind)); }, message);
  }

  template <class M>
  static void deliver(M&& message) {
    if constexpr (!handles_optional<A, M>() && requires { M::if_unhandled; }) {
      throw std::system_error(M::if_unhandled);
    } else {
      handle_event<A>(*this_stage().running, std::forward<M>(message));
    }
  }

  F framer_;
};

/// Waits until `framing` has made a message, or the input has ended.
Task<> pull(StreamRef stream, Framing& framing);

template <class F>
Task<Framed<F>> pull_message(StreamRef stream, F& framer) {
  struct Pulling final : Framing {
    explicit Pulling(F& kept) : Framing(BoundsItsInput<F>), framer(kept) {}
    bool next(net::Input& input) override {
      if (Framed<F> framed = framer.next(input)) message.emplace(std::move(*framed));
      return message.has_value();
    }
    F& framer;
    Framed<F> message;
  } pulling{framer};
  co_await pull(std::move(stream), pulling);
  co_return std::move(pulling.message);
}

}  // namespace troupe::detail
