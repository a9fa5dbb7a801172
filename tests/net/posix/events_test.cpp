#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "net/stream_aids.hpp"
#include "troupe/net/descriptor_watch.hpp"
#include "troupe/net/process.hpp"
#include "troupe/net/standard_input.hpp"

namespace {
namespace events_test {

using namespace std::chrono_literals;
using namespace troupe;
using aids::Journal;
using aids::patience;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

net::Command shell(const std::string& script) { return {"sh", {"-c", script}}; }

int open_descriptors() {
  int count = 0;
  for (int number = 0; number < 1024; ++number) count += ::fcntl(number, F_GETFD) >= 0 ? 1 : 0;
  return count;
}

/// A zombie still answers, so this also waits for the reaping.
bool vanishes(int pid) {
  const auto deadline = now() + patience;
  while (::kill(pid, 0) == 0 && now() < deadline) std::this_thread::sleep_for(1ms);
  return ::kill(pid, 0) != 0;
}

class SignalScribe : public Actor<SignalScribe> {
 public:
  explicit SignalScribe(Journal journal) : journal_(std::move(journal)) { signals_.read(self()); }
  void on(net::Signal signal) {
    journal_.add(signal.number == SIGUSR1 ? "one" : "two");
    if (signal.number == SIGUSR2) stop();
  }

 private:
  Journal journal_;
  net::Signals signals_{SIGUSR1, SIGUSR2};
};

TEST(Signals, ReachEveryWatcherAndThenHaveTheirFormerHandlerBack) {
  const auto former = std::signal(SIGUSR1, SIG_IGN);
  const Journal journal;
  run({.shards = 2}, [&]() -> Task<> {
    const auto scribe = spawn_on<SignalScribe>(1, journal);
    co_await scribe.started();
    net::Signals own{SIGUSR1};
    EXPECT_EQ(std::raise(SIGUSR1), 0);
    EXPECT_EQ(std::raise(SIGUSR2), 0);
    EXPECT_EQ((co_await own.receive()).number, SIGUSR1);
    co_await scribe.stopped();
    EXPECT_THROW(net::Signals{SIGKILL}, std::system_error);
  });
  EXPECT_THAT(journal.entries(), ElementsAre("one", "two"));
  EXPECT_EQ(std::signal(SIGUSR1, former), SIG_IGN);
}

TEST(Processes, GetTheirArgumentsAsTextWithADirectoryAndAnEnvironment) {
  run({.shards = 1}, []() -> Task<> {
    const net::Command print{"printf", {"[%s]", "a b", "", "$HOME; *", "'\n"}};
    EXPECT_EQ((co_await net::capture(print)).output, "[a b][][$HOME; *]['\n]");

    net::Command report = shell("pwd; echo $A $HOME >&2; exit 3");
    report.directory = "/";
    report.environment = {{"A", "1"}, {"HOME", "x=y"}};
    const net::Captured captured = co_await net::capture(report);
    EXPECT_EQ(captured.output, "/\n");
    EXPECT_EQ(captured.errors, "1 x=y\n");
    EXPECT_EQ(captured.exit.code, 3);

    const net::Command bare{
        .program = "env", .environment = {{"A", "1"}}, .inherit_environment = false};
    EXPECT_EQ((co_await net::capture(bare)).output, "A=1\n");
  });
}

TEST(Processes, MoveMoreThanAPipeHoldsOnAllThreeStreamsAtOnce) {
  run({.shards = 1}, []() -> Task<> {
    const net::CaptureOptions options{.input = aids::numbered_lines(5000)};
    const auto both = co_await net::capture(shell("tee /dev/stderr"), options);
    EXPECT_TRUE(both.output == options.input && both.errors == options.input);
    EXPECT_TRUE((co_await net::capture(shell("exit 0"), options)).exit.succeeded());
    EXPECT_THAT(co_await aids::error_from<LimitReached>(
                    net::capture(shell("exec yes"), {.max_bytes = 999})),
                HasSubstr("more than 999 bytes"));
  });
}

class Parent : public Actor<Parent> {
 public:
  explicit Parent(Journal journal) : journal_(std::move(journal)) {
    child_.output().read(self(), net::Lines{});
    child_.input().write("hello\n");
  }
  void on(const net::Line& line) {
    journal_.add(std::string{line.text()});
    child_.signal(SIGTERM);
  }
  void on(const net::Closed&) { child_.notify(self()); }
  Task<> on(net::Exited exited) {
    journal_.add(fmt::format("signal {}", exited.signal.value_or(0)));
    EXPECT_EQ((co_await child_.exited()).pid, child_.pid());
    child_.signal(SIGKILL);
    stop();
  }

 private:
  Journal journal_;
  net::Process child_{{.program = "cat"}};
};

TEST(Processes, SendTheirOutputAndTheirEndAsMessages) {
  const Journal journal;
  run({.shards = 1}, [&]() -> Task<> { co_await spawn<Parent>(journal).stopped(); });
  EXPECT_THAT(journal.entries(), ElementsAre("hello", "signal 15"));
}

TEST(Processes, ThatCannotStartSayWhyAndLeakNothing) {
  run({.shards = 1}, []() -> Task<> {
    const auto starting = [](net::Command command) { return [=] { net::Process{command}; }; };
    const int before = open_descriptors();
    EXPECT_THAT(starting({"troupe-has-no-such-program"}),
                ThrowsMessage<std::system_error>(HasSubstr("no-such-program\": No such file")));
    EXPECT_THAT(starting({.program = "true", .directory = "/no/such/place"}),
                ThrowsMessage<std::system_error>(HasSubstr("/no/such/place")));
    EXPECT_THAT(starting({"echo", {std::string{"a\0b", 3}}}),
                ThrowsMessage<std::invalid_argument>(HasSubstr("NUL")));
    EXPECT_THAT(starting({.program = "true", .environment = {{"A=B", "C"}}}),
                ThrowsMessage<std::invalid_argument>(HasSubstr("A=B")));
    EXPECT_LE(open_descriptors(), before);
    co_return;
  });
}

TEST(Processes, AreKilledWithTheirOwnerUnlessDetachedAndLeaveNoZombie) {
  const net::Command sleeper{.program = "sleep", .arguments = {"300"}};
  const int before = open_descriptors();
  const int detached = run({.shards = 1}, [&]() -> Task<int> {
    const int unused = net::Process{sleeper}.pid();
    EXPECT_TRUE(vanishes(unused));
    net::Process awaited{sleeper};
    EXPECT_THROW(co_await timeout_after(1ms, awaited.exited()), Timeout);
    const int used = std::exchange(awaited, {}).pid();
    EXPECT_TRUE(vanishes(used));
    net::Process free{sleeper};
    free.detach();
    co_return free.pid();
  });
  ASSERT_EQ(::kill(detached, SIGTERM), 0) << "it outlives the runtime";
  EXPECT_TRUE(vanishes(detached));
  for (const auto end = now() + patience; open_descriptors() > before && now() < end;) {
    std::this_thread::yield();
  }
  EXPECT_LE(open_descriptors(), before);
}

TEST(Processes, ThatAreStoppedHaveNotEnded) {
  run({.shards = 1}, []() -> Task<> {
    net::Process child{{.program = "sleep", .arguments = {"300"}}};
    child.signal(SIGSTOP);
    EXPECT_THROW(co_await timeout_after(20ms, child.exited()), Timeout);
    child.signal(SIGKILL);
    EXPECT_EQ((co_await child.exited()).signal, SIGKILL);
  });
}

TEST(Processes, InheritNoDescriptorOrIgnoredSignalAndLeaveTheHostsChildrenAlone) {
  const int inheritable = ::fcntl(STDERR_FILENO, F_DUPFD, 200);
  const auto former = std::signal(SIGTERM, SIG_IGN);
  FILE* own_child = ::popen("exit 7", "r");
  run({.shards = 1}, [&]() -> Task<> {
    const auto probe = shell(fmt::format("test -e /dev/fd/{}", inheritable));
    EXPECT_EQ((co_await net::capture(probe)).exit.code, 1);
    EXPECT_EQ((co_await net::capture(shell("kill -TERM $$"))).exit.signal, SIGTERM);
    EXPECT_EQ(std::signal(SIGCHLD, SIG_IGN), SIG_DFL);
    const net::Exited unknown = (co_await net::capture(shell("exit 0"))).exit;
    EXPECT_FALSE(unknown.code || unknown.signal);
    EXPECT_EQ(std::signal(SIGCHLD, SIG_DFL), SIG_IGN);
  });
  const int status = ::pclose(own_child);
  EXPECT_EQ(WEXITSTATUS(status), 7);
  EXPECT_EQ(std::signal(SIGTERM, former), SIG_IGN);
  ::close(inheritable);
}

/// The lines that an actor gets when `descriptor` is standard input, which is closed for -1.
std::vector<std::string> lines_from(int descriptor) {
  struct Typist : Actor<Typist> {
    explicit Typist(Journal into) : journal(std::move(into)) { input.read(self(), net::Lines{}); }
    void on(const net::Line& line) const { journal.add(std::string{line.text()}); }
    void on(const net::Closed& closed) {
      EXPECT_FALSE(closed.error) << closed.reason;
      stop();
    }
    Journal journal;
    net::Connection input = net::standard_input();
  };
  const int saved = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  descriptor < 0 ? ::close(STDIN_FILENO) : ::dup2(descriptor, STDIN_FILENO);
  const int mode = ::fcntl(STDIN_FILENO, F_GETFL);
  const Journal journal;
  run({.shards = 1}, [&]() -> Task<> { co_await spawn<Typist>(journal).stopped(); });
  EXPECT_TRUE(descriptor < 0 || ::fcntl(STDIN_FILENO, F_GETFL) == mode);
  ::dup2(saved, STDIN_FILENO);
  ::close(saved);
  ::close(descriptor);
  return journal.entries();
}

void put(int descriptor, std::string_view text) {
  EXPECT_EQ(::write(descriptor, text.data(), text.size()), std::ssize(text));
}

TEST(StandardInput, MayBeAPipeAFileATerminalTheNullDeviceOrClosed) {
  std::array<int, 2> pipe{};
  ASSERT_EQ(::pipe(pipe.data()), 0);
  put(pipe[1], "a\r\nb");
  ::close(pipe[1]);
  EXPECT_THAT(lines_from(pipe[0]), ElementsAre("a", "b"));

  FILE* file = std::tmpfile();
  put(::fileno(file), aids::numbered_lines(3000));
  ::lseek(::fileno(file), 0, SEEK_SET);
  EXPECT_EQ(lines_from(::dup(::fileno(file))).size(), 3000U);
  EXPECT_EQ(std::fclose(file), 0);

  const int keyboard = ::posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_TRUE(keyboard >= 0 && ::grantpt(keyboard) == 0 && ::unlockpt(keyboard) == 0);
  const int terminal = ::open(::ptsname(keyboard), O_RDWR | O_NOCTTY);
  put(keyboard, "a\nb\n\x04");
  EXPECT_THAT(lines_from(terminal), ElementsAre("a", "b"));
  ::close(keyboard);

  EXPECT_THAT(lines_from(::open("/dev/null", O_RDONLY)), ElementsAre());
  EXPECT_THAT(lines_from(-1), ElementsAre());
}

/// Stands in for a library: it owns blocking sockets, and does its own I/O.
class DescriptorWatches : public ::testing::Test {
 public:
  DescriptorWatches() { ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()); }
  ~DescriptorWatches() override {
    for (const int end : ends) ::close(end);
  }
  std::array<int, 2> ends{};
};

class ByteReader : public Actor<ByteReader> {
 public:
  ByteReader(int descriptor, Journal journal) : watch_(descriptor), journal_(std::move(journal)) {
    watch_.notify(self(), {.write = true});
  }
  Task<> on(net::Ready ready) {
    if (ready.writable) {
      journal_.add("writable");
      watch_.notify(self(), {.read = true});
      co_return;
    }
    co_await sleep(1ms);  // a report from this time would be stale once the byte is read
    char byte = 0;
    const auto count = ::recv(ready.descriptor, &byte, 1, MSG_DONTWAIT);
    journal_.add(count == 1 ? std::string{byte} : count == 0 ? "end" : "stale");
    if (byte == 'b') put(ready.descriptor, "!");
    if (count == 0) stop();
  }

 private:
  net::DescriptorWatch watch_;
  Journal journal_;
};

TEST_F(DescriptorWatches, ReportForAsLongAsTheWantedStateLastsAndNoLonger) {
  const Journal journal;
  run({.shards = 1}, [&]() -> Task<> {
    put(ends[1], "ab");
    const auto reader = spawn<ByteReader>(ends[0], journal);
    net::DescriptorWatch other_end{ends[1]};
    co_await other_end.writable();
    co_await other_end.readable();
    co_await sleep(5ms);
    ::shutdown(ends[1], SHUT_WR);
    co_await reader.stopped();
  });
  EXPECT_THAT(journal.entries(), ElementsAre("writable", "a", "b", "end"));
  EXPECT_EQ(::fcntl(ends[0], F_GETFL) & O_NONBLOCK, 0) << "it stays open, and in its mode";
}

TEST_F(DescriptorWatches, WaitUntilCancelledAndRefuseAClosedDescriptor) {
  run({.shards = 1}, [&]() -> Task<> {
    net::DescriptorWatch watch{ends[0]};
    EXPECT_THROW(co_await timeout_after(2ms, watch.readable()), Timeout);
    put(ends[1], "x");
    co_await timeout_after(patience, watch.readable());
    EXPECT_THROW(net::DescriptorWatch{-1}, std::system_error);
  });
}

}  // namespace events_test
}  // namespace
