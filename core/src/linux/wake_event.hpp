#pragma once

#include <sys/eventfd.h>

#include "posix/system_calls.hpp"

namespace troupe::detail {

/// Watch it edge-triggered: every `signal` is then an event, and it never needs reading.
class WakeEvent {
 public:
  int descriptor() const { return descriptor_of(event_); }
  void signal() const { ::eventfd_write(descriptor(), 1); }

 private:
  Handle event_ = own_descriptor(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), HandleKind::foreign,
                                 "cannot open an eventfd");
};

}  // namespace troupe::detail
