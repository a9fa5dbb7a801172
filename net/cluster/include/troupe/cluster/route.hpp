#pragma once

// What `Remote`, `Group` and `Topic` share: the compiled code under their templates.

#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "troupe/actors/ref.hpp"
#include "troupe/cluster/node.hpp"
#include "troupe/cluster/wire/codec.hpp"

namespace troupe::cluster::detail {

class Desk;

/// An ask that is waiting for its reply.
class Question : public core::Pooled {
 public:
  virtual ~Question() = default;
  virtual void answer(const wire::Value& body) = 0;
  virtual void fail(std::exception_ptr error) = 0;
  [[nodiscard]] virtual const core::FutureState& future() const = 0;
};

template <class R>
class QuestionFor final : public Question {
 public:
  void answer([[maybe_unused]] const wire::Value& body) override {
    if constexpr (std::is_void_v<R>) {
      promise.set_value({});
    } else {
      promise.set_value(wire::read<R>(body));
    }
  }
  void fail(std::exception_ptr error) override { promise.set_error(std::move(error)); }
  [[nodiscard]] const core::FutureState& future() const override { return *promise.state(); }

  core::Promise<R> promise;
};

/// Where the reply to a received ask goes.
struct Asker {
  void answer(wire::Body body) const;
  void fail(const std::exception_ptr& error) const;
  /// Runs `task`, which will answer, outside any actor.
  void await(Task<> task) const;

  Desk* desk;
  std::string subject;
  std::uint64_t id;
};

/// Reads one type of message and hands it to an actor. `asker` is null if no reply is wanted.
struct Handler {
  std::string_view type;
  void (*deliver)(Id actor, const wire::Value& body, const Asker* asker);
};

template <class R, class Answer>
Task<> pass_answer_on(Future<Answer> future, Asker asker) {
  try {
    if constexpr (std::is_void_v<R>) {
      static_cast<void>(co_await future);
      asker.answer({});
    } else {
      const R answer = co_await future;
      asker.answer(wire::Body::of(answer));
    }
  } catch (...) {
    asker.fail(std::current_exception());
  }
}

/// One entry of a protocol: `M`, or `R(M)` if it is answered with an `R`.
template <class M>
struct Signature : Signature<void(M)> {};

template <class R, class M>
struct Signature<R(M)> {
  static_assert(Message<M>, "declare this message with TROUPE_MESSAGE, so that it can cross nodes");

  static std::type_identity<R> answer_to(std::type_identity<M>);

  template <class A>
  static void deliver(Id actor, const wire::Value& body, const Asker* asker) {
    static_assert(std::is_void_v<R> || std::is_same_v<R, core::Answer<A, M>>,
                  "this actor's handler answers with another type than the protocol says");
    if (asker == nullptr) {
      Ref<A>{actor}.send(wire::read<M>(body));
    } else {
      asker->await(pass_answer_on<R>(Ref<A>{actor}.ask(wire::read<M>(body), forever), *asker));
    }
  }

  template <class A>
  static constexpr Handler handler{message_name<M>, &deliver<A>};
};

template <class... Signatures>
struct Protocol : Signature<Signatures>... {
  using Signature<Signatures>::answer_to...;

  template <class A>
  static constexpr Handler handlers[]{Signature<Signatures>::template handler<A>...};
};

/// A name in one of the cluster's three name spaces.
class Route {
 public:
  enum class Kind : std::uint8_t { actor, group, topic };
  enum class Tenure : std::uint8_t { open, leased };

  /// Throws `BadName`.
  Route(Node node, Kind kind, std::string name);

  [[nodiscard]] const Node& node() const { return node_; }
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& subject() const { return subject_; }

  /// `question` is null if no reply is wanted.
  void send(std::string_view type, wire::Body body, std::unique_ptr<Question> question = {}) const;

 private:
  Node node_;
  Kind kind_;
  std::string name_;
  std::string subject_;
};

/// Has `actor` get what is sent to `route`, until it ends or is detached.
Task<> attach(Route route, Id actor, std::span<const Handler> handlers,
              Route::Tenure tenure = Route::Tenure::open);
void detach(const Route& route, Id actor);

Task<> wait_for_room(Node node, Duration limit);
/// Gives the reason.
Task<std::string> wait_until_lost(Route route);

}  // namespace troupe::cluster::detail
