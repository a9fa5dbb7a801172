// A program around a runtime, which does the one unusual thing that its argument names. Each needs
// a process of its own, and guest_test.cpp judges its output and status.

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <map>
#include <thread>

#include "troupe/net.hpp"

namespace {

using namespace std::chrono_literals;
using namespace troupe;

void say(std::string_view line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

template <class Call>
void say_misuse_of(Call call) {
  try {
    call();
    say("no error");
  } catch (const Misuse& error) {
    say(error.what());
  }
}

void say_end_of(pid_t child) {
  int status = 0;
  ::waitpid(child, &status, 0);
  say(WIFEXITED(status) ? fmt::format("child exit {}", WEXITSTATUS(status))
                        : fmt::format("child signal {}", WTERMSIG(status)));
}

using Call = void (*)();
struct Caller : Actor<Caller> {
  static void on(Call call) { call(); }
  static void on(const std::string& line) { say(line); }
};

int signal_a_child() {
  return run({.shards = 1}, []() -> Task<int> {
    net::Signals signals{SIGTERM, SIGUSR1};
    const pid_t child = ::fork();
    if (child == 0) {
      std::this_thread::sleep_for(60s);
      ::_exit(0);
    }
    ::kill(child, SIGTERM);
    say_end_of(child);
    ::kill(::getpid(), SIGUSR1);
    co_return (co_await signals.receive()).number == SIGUSR1 ? 0 : 1;
  });
}

int use_runtime_in_a_child() {
  auto owner = std::make_unique<Runtime>(Options{.shards = 1});
  Runtime& runtime = *owner;
  const auto caller = runtime.block_on([]() -> Task<Ref<Caller>> { co_return spawn<Caller>(); });
  const auto greet = [&] { return caller.ask(std::string{"the parent's runtime works"}); };
  const pid_t child = ::fork();
  if (child == 0) {
    say_misuse_of([&] { runtime.block_on(greet); });
    say_misuse_of([&] { runtime.shutdown(); });
    caller.send(std::string{"delivered"});
    owner.reset();
    ::_exit(5);
  }
  say_end_of(child);
  runtime.block_on(greet);
  return 0;
}

int make_runtime_in_a_child() {
  return run({.shards = 1}, []() -> Task<int> {
    const pid_t child = ::fork();
    if (child == 0) ::_exit(run({.shards = 2}, [] { return blocking([] { return 6; }); }));
    say_end_of(child);
    co_return 0;
  });
}

void fork_and_return() {
  const pid_t child = ::fork();
  if (child != 0) return say_end_of(child);
  say_misuse_of([] { spawn<Caller>(); });
}

int return_from_a_child() {
  return run({.shards = 1}, []() -> Task<int> {
    const auto caller = spawn<Caller>();
    caller.send(&fork_and_return);
    co_await caller.ask(std::string{"handled once"});
    co_await blocking(&fork_and_return);
    co_return 0;
  });
}

std::atomic<bool> are_statics_gone = false;

struct Busy : Actor<Busy> {
  void on(int round) {
    if (are_statics_gone) ::_exit(1);
    self().send(round);
  }
};

// It takes its time, so that a handler which still ran would notice.
struct Static {
  ~Static() {
    are_statics_gone = true;
    std::this_thread::sleep_for(20ms);
    runtime.shutdown();
  }
  Runtime& runtime;
};

template <bool from_job>
int exit_early() {
  static Runtime runtime{{.shards = 2}};
  static const Static watched{runtime};
  static constexpr Call quit = [] { std::exit(3); };
  runtime.block_on([]() -> Task<> {
    co_await spawn_on<Busy>(1).ask(0);
    if constexpr (from_job) {
      co_await blocking(quit);
    } else {
      co_await spawn<Caller>().ask(quit);
    }
  });
  return 0;
}

void close_standard_streams() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(number);
}

// Any of the sockets could take the log's number. The status says whether one did.
template <bool closes_late>
int log_with_no_standard_streams() {
  if (!closes_late) close_standard_streams();
  return run({.shards = 1}, []() -> Task<int> {
    const OneShot<net::Connection> accepted;
    const auto server = co_await net::listen({.address = "127.0.0.1:0"}, accepted);
    if (closes_late) ::close(STDERR_FILENO);
    net::Connection client = co_await net::connect(server.address());
    net::Connection peer = co_await accepted.future();
    log::warning("for the operator");
    client.write("hello");
    const std::optional<Bytes> received = co_await peer.receive();
    if (closes_late) ::close(STDERR_FILENO);
    const auto udp = co_await net::UdpSocket::open("127.0.0.1:0");
    for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      struct stat status{};
      if (::fstat(number, &status) != 0 || S_ISSOCK(status.st_mode)) co_return 2;
    }
    co_return received == "hello" ? 0 : 1;
  });
}

int log_to_nobody() {
  static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
  int ends[2];
  if (::pipe(ends) != 0) return 1;
  ::dup2(ends[1], STDERR_FILENO);
  ::close(ends[0]);
  log::error("from the main thread");
  run({.shards = 1}, []() -> Task<> { co_return log::error("from a shard"); });
  say("survived");
  return static_cast<int>(::write(STDERR_FILENO, "", 1));  // the host's own write gets its signal
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string_view, int (*)()> scenes{
      {"signal a child", signal_a_child},
      {"use the runtime in a child", use_runtime_in_a_child},
      {"make a runtime in a child", make_runtime_in_a_child},
      {"return from a child", return_from_a_child},
      {"exit from a handler", exit_early<false>},
      {"exit from a job", exit_early<true>},
      {"close the standard streams", log_with_no_standard_streams<false>},
      {"close standard error later", log_with_no_standard_streams<true>},
      {"log to nobody", log_to_nobody},
  };
  return scenes.at(count == 2 ? words[1] : "")();
}
