#pragma once

namespace troupe::detail {

/// While it lives, a write by this thread to `descriptor` gives EPIPE alone if the reader has gone,
/// whatever the host does with SIGPIPE. It leaves errno as it is.
class NoSigpipe {
 public:
  explicit NoSigpipe(int descriptor);
  NoSigpipe(const NoSigpipe&) = delete;
  ~NoSigpipe();

 private:
  int descriptor_;
  bool was_off_;
};

}  // namespace troupe::detail
