#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "troupe/core/posix.hpp"
#include "troupe/net/connection.hpp"
#include "troupe/net/source_ref.hpp"

namespace troupe::net {

/// What one of a child's standard streams is joined to.
enum class Stdio : std::uint8_t { pipe, inherit, null };

/// No shell is involved: each argument reaches the program as it is.
struct Command {
  std::string program;  ///< looked up in this process's PATH, unless it has a slash
  std::vector<std::string> arguments{};
  std::string directory{};  ///< empty for this process's own
  std::vector<std::pair<std::string, std::string>> environment{};
  bool inherit_environment = true;  ///< if so, `environment` is laid over it
  Stdio input = Stdio::pipe;
  Stdio output = Stdio::pipe;
  Stdio errors = Stdio::inherit;
};

/// A child has ended; some of its output may be yet to come. It has a `code` or a `signal`, unless
/// the host ignores SIGCHLD or reaps all children itself.
struct Exited {
  int pid = 0;
  std::optional<int> code;
  std::optional<int> signal;

  bool succeeded() const { return code == 0; }
};

/// A child process. Destroying this kills the child if it still runs, unless it was detached. It
/// belongs to the shard that first uses it.
class Process {
 public:
  Process() = default;
  /// Throws std::system_error, naming the program, if it cannot be started, and
  /// std::invalid_argument for text that a program cannot be given.
  explicit Process(Command command);

  int pid() const { return pid_; }

  /// The pipes, which can be moved out. Each is empty unless the command asked for `Stdio::pipe`.
  /// `input().shutdown_write()` gives the child end of input.
  Connection& input() { return input_; }
  Connection& output() { return output_; }
  Connection& errors() { return errors_; }

  /// Sends one `Exited` to `actor`, which is on this shard; also if the child has ended already.
  template <class A>
  void notify(Ref<A> actor) {
    set_reader(detail::Addressee<Exited>::of(actor));
  }
  /// Cancelling it leaves the child running.
  Task<Exited> exited();

  /// Does nothing once the child has ended.
  void signal(int number = SIGTERM);
  /// Lets the child run on after this object has gone. It still leaves no zombie.
  void detach();

 private:
  void set_reader(detail::Addressee<Exited> reader);

  int pid_ = 0;
  Connection input_;
  Connection output_;
  Connection errors_;
  detail::SourceRef source_;  // goes first, so that the child cannot act on input that was cut off
};

struct CaptureOptions {
  std::string input{};
  /// Of the output, and of the errors.
  std::size_t max_bytes = std::size_t{16} * 1024 * 1024;
};

struct Captured {
  Exited exit;
  std::string output;
  std::string errors;
};

/// Runs a command to its end, with pipes for all three streams. Past `max_bytes` it throws
/// `LimitReached`. That, or cancelling it, kills the child.
Task<Captured> capture(Command command, CaptureOptions options = {});

}  // namespace troupe::net
