#pragma once

// Messages that come from the runtime. An actor need not handle any of them.

#include <exception>

#include "troupe/core/id.hpp"

namespace troupe {

/// The first message, right after the constructor.
struct Started {};

/// The last message after a stop. At shutdown, others may follow while every actor says goodbye.
/// An actor that fails or is killed does not get it: only its destructor runs.
struct Stopping {};

/// An actor that this one watches has ended for good. It follows all that the actor sent.
struct Stopped {
  Id who;
  std::exception_ptr error;  ///< null unless it failed or was killed
};

/// An offloaded job threw. An actor that does not handle this fails with that error.
struct JobFailed {
  std::exception_ptr error;
};

}  // namespace troupe
