#pragma once

#include <exception>
#include <stdexcept>
#include <string>

#include "troupe/timers/misuse.hpp"

namespace troupe {

/// The base of the errors that a correct program can meet. `Misuse` is for the others.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wait ended, but not the work: a message already sent or a job already started still completes.
class Timeout : public Error {
 public:
  using Error::Error;
};

/// An ask will get no answer: the actor stopped first, or dropped its `Reply`.
class ActorGone : public Error {
 public:
  using Error::Error;
};

/// Thrown by a handler to turn a request down without failing its actor.
class Refused : public Error {
 public:
  using Error::Error;
};

/// An actor failed because more messages waited for it than `Options::mailbox_limit`.
class MailboxOverflow : public Error {
 public:
  using Error::Error;
};

/// The error with which a killed actor stops.
class Killed : public Error {
 public:
  using Error::Error;
};

/// Another holder has the name, in this runtime or in the cluster.
class NameTaken : public Error {
 public:
  using Error::Error;
};

/// A wait can never end: its `Condition`, or every copy of its `OneShot`, has been destroyed.
class Abandoned : public Error {
 public:
  using Error::Error;
};

/// One of the runtime's stated limits was reached.
class LimitReached : public Error {
 public:
  using Error::Error;
};

/// Shutdown gave up at its deadline. The message says who held it up.
class ShutdownTimeout : public Error {
 public:
  using Error::Error;
};

/// The `what()` of an exception, or an empty string if there is none.
std::string describe(const std::exception_ptr& error);

namespace detail {

bool is_being_handled(const std::exception& error) noexcept;

/// A copy of one that was caught by a base class would lose its own type and message.
template <class E>
std::exception_ptr keep_error(const E& error) noexcept {
  return is_being_handled(error) ? std::current_exception() : std::make_exception_ptr(error);
}

}  // namespace detail

}  // namespace troupe
