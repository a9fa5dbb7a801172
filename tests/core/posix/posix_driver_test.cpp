#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>

#include "core/driver_rig.hpp"

namespace {
namespace posix_driver_test {

using namespace troupe;
using troupe::testing::Recorder;
using PosixDrivers = troupe::testing::DriverRig;

std::string scratch_path() { return "/tmp/troupe-driver-" + std::to_string(::getpid()); }

TEST_F(PosixDrivers, CarryBytesThroughAPipeAndSurviveItsReaderLeaving) {
  Pipe pipe = driver->open_pipe();
  Recorder& reader = reading(std::move(pipe.read_end));
  Recorder& writer = attach(std::move(pipe.write_end));
  const std::string text = pattern(500'000);
  writer.send(text);
  run_until([&] { return reader.received.size() == text.size(); });
  EXPECT_TRUE(reader.received == text);
  reader.close();
  writer.send(text);
  run_until([&] { return !writer.sending; });
  EXPECT_EQ(writer.send_error, std::errc::broken_pipe);
}

TEST_F(PosixDrivers, ReadAFileAsAPipe) {
  const std::string text = pattern(200'000);
  std::ofstream{scratch_path()} << text;
  const int file = ::open(scratch_path().c_str(), O_RDONLY);
  ::unlink(scratch_path().c_str());
  Recorder& reader = reading({file, HandleKind::pipe});
  run_until([&] { return reader.ended.has_value(); });
  reader.close();
  EXPECT_TRUE(reader.received == text);
  EXPECT_EQ(::close(file), 0) << "a borrowed handle stays open";
}

TEST_F(PosixDrivers, SayOnceThatAForeignDescriptorIsReady) {
  Pipe pipe = driver->open_pipe();
  Recorder& watcher = attach({pipe.read_end.native(), HandleKind::foreign});
  Recorder& writer = attach(std::move(pipe.write_end));
  writer.send("x");
  for (std::size_t round = 1; round <= 2; ++round) {
    driver->await_ready(*watcher.channel, Direction::read);
    run_until([&] { return watcher.ready.size() >= round; });
    driver->wait(std::chrono::milliseconds{1});
    driver->dispatch();
    EXPECT_EQ(watcher.ready, std::vector(round, Direction::read));
  }
  watcher.close();
}

TEST_F(PosixDrivers, TellEverySignalWatcherAndThenRestoreTheHandler) {
  const auto former = std::signal(SIGUSR1, SIG_IGN);
  Recorder& first = reading(driver->open_signals(std::array{SIGUSR1}));
  Recorder& second = reading(driver->open_signals(std::array{SIGUSR1, SIGUSR2}));
  EXPECT_THROW(driver->open_signals(std::array{SIGKILL}), std::system_error);
  ASSERT_EQ(std::raise(SIGUSR1), 0);
  run_until([&] { return !first.received.empty() && !second.received.empty(); });
  EXPECT_EQ(first.received + second.received, std::string(2, SIGUSR1));
  first.close();
  second.close();
  EXPECT_EQ(std::signal(SIGUSR1, former), SIG_IGN);
}

TEST_F(PosixDrivers, ReplaceAUnixSocketsFileOnlyIfItIsAbandoned) {
  const Endpoint local{.family = Endpoint::Family::local, .path = scratch_path()};
  ::close(static_cast<int>(driver->listen(local).release()));  // as a crash would
  {
    const Handle listener = driver->listen(local);
    EXPECT_THROW(driver->listen(local), std::system_error);
    EXPECT_EQ(::access(local.path.c_str(), F_OK), 0);
  }
  EXPECT_NE(::access(local.path.c_str(), F_OK), 0);

  std::ofstream{local.path} << "precious";
  EXPECT_THROW(driver->listen(local), std::system_error);
  EXPECT_EQ(::unlink(local.path.c_str()), 0);
}

}  // namespace posix_driver_test
}  // namespace
