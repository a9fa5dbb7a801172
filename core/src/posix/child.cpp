#include <sys/uio.h>
#include <sys/wait.h>

#include <csignal>
#include <mutex>
#include <thread>

#include "posix/spawn.hpp"
#include "posix/system_calls.hpp"
#include "troupe/core/platform.hpp"

namespace troupe::detail {

struct Child::State {
  /// Blocks until the child has ended. It keeps its number until it is reaped, under the lock.
  void reap() {
    while (!end) {
      siginfo_t news{};
      ::waitid(P_PID, pid, &news, WEXITED | WNOWAIT);
      const std::scoped_lock lock{mutex};
      // On macOS that also returns for a stopped child, and would again until the news is taken.
      int status = 0;
      const pid_t found = ::waitpid(pid, &status, WNOHANG | WUNTRACED);
      if (found < 0) end.emplace();
      if (found > 0 && WIFEXITED(status)) end = {.code = WEXITSTATUS(status)};
      if (found > 0 && WIFSIGNALED(status)) end = {.signal = WTERMSIG(status)};
    }
  }

  int send(int number) {
    const std::scoped_lock lock{mutex};
    return end || ::kill(pid, number) == 0 || errno == ESRCH ? 0 : errno;
  }

  pid_t pid = 0;
  std::mutex mutex;
  std::optional<ChildEnd> end;
};

Child::Child(Launch launch) : state_(std::make_shared<State>()) {
  state_->pid = spawn_program(launch);
  try {
    std::thread{[state = state_, pipe = std::move(launch.exit_pipe)] {
      name_this_thread("troupe-child");
      state->reap();
      char byte = 0;
      const iovec piece{&byte, 1};
      write_without_sigpipe(descriptor_of(pipe), {&piece, 1});
    }}.detach();
  } catch (...) {
    kill();
    state_->reap();
    throw;
  }
}

int Child::pid() const { return state_->pid; }

void Child::signal(int number) const {
  if (const int error = state_->send(number); error != 0) {
    throw std::system_error(error_from(error), "cannot send signal " + std::to_string(number));
  }
}

void Child::kill() const noexcept { state_->send(SIGKILL); }

std::optional<ChildEnd> Child::end() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->end;
}

}  // namespace troupe::detail
