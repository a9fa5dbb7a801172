#include "posix/sigpipe.hpp"

#include <fcntl.h>
#include <pthread.h>

#include <cerrno>
#include <csignal>

namespace troupe::detail {
namespace {

#ifdef F_SETNOSIGPIPE

// macOS sends the signal to the whole process, so blocking it in one thread is no use.
bool turn_sigpipe_off(int descriptor) {
  const bool was_off = ::fcntl(descriptor, F_GETNOSIGPIPE) > 0;
  ::fcntl(descriptor, F_SETNOSIGPIPE, 1);
  return was_off;
}

void turn_sigpipe_on(int descriptor) { ::fcntl(descriptor, F_SETNOSIGPIPE, 0); }

#else

sigset_t only_sigpipe() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  return signals;
}

bool turn_sigpipe_off(int /*descriptor*/) {
  const sigset_t sigpipe = only_sigpipe();
  sigset_t former;
  ::pthread_sigmask(SIG_BLOCK, &sigpipe, &former);
  return sigismember(&former, SIGPIPE) == 1;
}

void turn_sigpipe_on(int /*descriptor*/) {
  const sigset_t sigpipe = only_sigpipe();
  sigset_t pending;
  if (::sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1) {
    int taken = 0;
    ::sigwait(&sigpipe, &taken);
  }
  ::pthread_sigmask(SIG_UNBLOCK, &sigpipe, nullptr);
}

#endif

}  // namespace

NoSigpipe::NoSigpipe(int descriptor)
    : descriptor_(descriptor), was_off_(turn_sigpipe_off(descriptor)) {}

NoSigpipe::~NoSigpipe() {
  const int error = errno;
  if (!was_off_) turn_sigpipe_on(descriptor_);
  errno = error;
}

}  // namespace troupe::detail
