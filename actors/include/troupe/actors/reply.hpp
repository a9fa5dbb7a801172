#pragma once

#include <concepts>
#include <exception>
#include <type_traits>
#include <utility>

#include "troupe/actors/stage/stage.hpp"
#include "troupe/core/errors.hpp"
#include "troupe/core/future.hpp"

namespace troupe {

template <class T = void>
class Reply;

namespace detail {

std::exception_ptr reply_dropped(const Activity& activity) noexcept;

/// The ask whose handler is running with a `Reply`. If that is dropped before the handler returns,
/// its promise comes back here, so that the asker gets the handler's exception if it threw one.
class PendingReply {
 public:
  template <class T, class Call>
  static void lend(Promise<T>& promise, Call call) {
    {
      const PendingReply pending{promise.state(), &promise};
      call(Reply<T>{std::move(promise)});
    }
    // NOLINTNEXTLINE(bugprone-use-after-move): a reply that was dropped has been handed back
    if (promise) promise.set_error(reply_dropped(*promise.state()->activity));
  }

  template <class T>
  static void drop(Promise<T>& promise) noexcept {
    const PendingReply* pending = here->resident != nullptr ? this_stage().pending_reply : nullptr;
    if (pending != nullptr && pending->state_ == promise.state()) {
      *static_cast<Promise<T>*>(pending->lender_) = std::move(promise);
    } else {
      promise.set_error(reply_dropped(*promise.state()->activity));
    }
  }

  template <class T>
  static Promise<T> take_back(Reply<T>& reply) noexcept {
    return std::move(reply.promise_);
  }

  PendingReply(const PendingReply&) = delete;
  ~PendingReply() { this_stage().pending_reply = nullptr; }

 private:
  PendingReply(const FutureState* state, void* lender) : state_(state), lender_(lender) {
    this_stage().pending_reply = this;
  }

  const FutureState* state_;
  void* lender_;
};

}  // namespace detail

/// The right to answer one ask, later and from any actor or thread. Only the first answer counts.
/// Dropping it fails the ask at once with `ActorGone`. For a message that was sent rather than
/// asked, it is empty, and answering does nothing.
template <class T>
class Reply {
 public:
  Reply() = default;
  explicit Reply(detail::Promise<T> promise) noexcept : promise_(std::move(promise)) {}
  Reply(Reply&&) noexcept = default;
  Reply& operator=(Reply other) noexcept {
    std::swap(promise_, other.promise_);
    return *this;
  }
  ~Reply() {
    if (promise_) detail::PendingReply::drop(promise_);
  }

  void send(detail::ValueOf<T> value)
    requires(!std::is_void_v<T>)
  {
    promise_.set_value(std::move(value));
  }
  void send()
    requires std::is_void_v<T>
  {
    promise_.set_value({});
  }

  void fail(std::exception_ptr error) noexcept {
    promise_.set_error(error ? std::move(error)
                             : std::make_exception_ptr(Misuse("Reply::fail was given no error")));
  }
  void fail(const std::derived_from<std::exception> auto& error) {
    fail(detail::keep_error(error));
  }

  /// Whether an ask is still to be answered.
  explicit operator bool() const { return static_cast<bool>(promise_); }

 private:
  friend detail::PendingReply;

  detail::Promise<T> promise_;
};

}  // namespace troupe
