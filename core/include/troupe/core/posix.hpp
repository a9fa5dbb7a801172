#pragma once

// The part of the platform layer that only POSIX systems have.

#ifdef _WIN32
#error "Troupe has no child processes, standard input or watched descriptors on Windows"
#endif

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "troupe/core/handle.hpp"

namespace troupe::detail {

/// A second descriptor for what `descriptor` names. Throws std::system_error, beginning with
/// `what`.
Handle duplicate_descriptor(int descriptor, HandleKind kind, const char* what);

/// Reads as empty if the program was started with no standard input.
Handle open_standard_input();
Handle open_null_device();

struct Launch {
  std::vector<std::string> words;              ///< the program, then its arguments
  std::vector<std::string> added_environment;  ///< each NAME=value
  bool inherits_environment = true;
  std::string directory;
  std::array<Handle, 3> streams;  ///< an empty one is inherited
  Handle exit_pipe;               ///< gets one byte when the child has ended
};

/// How a child ended. Both are empty if the host took that news, by handling SIGCHLD.
struct ChildEnd {
  std::optional<int> code;
  std::optional<int> signal;
};

/// A running or ended child process, for any thread.
///
/// A thread of its own waits for it. That needs no SIGCHLD handler, works on every system, and
/// leaves no zombie even if the child outlives this object or the runtime.
class Child {
 public:
  /// Throws std::system_error if the program cannot be started.
  explicit Child(Launch launch);

  int pid() const;
  /// Does nothing once the child has ended, so it never reaches another process with its number.
  void signal(int number) const;
  void kill() const noexcept;
  /// Nothing while it runs.
  std::optional<ChildEnd> end() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace troupe::detail
