#include <unistd.h>

#include "drivers.hpp"
#include "posix/reactor.hpp"
#include "posix/system_calls.hpp"

namespace troupe::detail {
namespace {

/// Works on any POSIX system, at a cost for each wait that grows with the number of channels.
class PollDriver final : public Reactor {
 public:
  PollDriver() : wake_(open_pipe()) {
    set_nonblocking(descriptor_of(wake_.write_end));
    watched_.push_back({.fd = descriptor_of(wake_.read_end), .events = POLLIN});
    sources_.push_back(nullptr);
  }

  DriverKind kind() const override { return DriverKind::poll; }

  void wake() override {
    // If the pipe is full, a wake is already on its way.
    [[maybe_unused]] const ssize_t written = ::write(descriptor_of(wake_.write_end), "", 1);
  }

 private:
  int set_interest(Source& source, Interest interest) override {
    if (source.registered == 0) {
      source.slot = static_cast<std::uint32_t>(watched_.size());
      watched_.push_back({.fd = descriptor_of(source.handle)});
      sources_.push_back(&source);
    }
    watched_[source.slot].events = static_cast<short>(((interest & readable) != 0 ? POLLIN : 0) |
                                                      ((interest & writable) != 0 ? POLLOUT : 0));
    if (interest == 0) {
      watched_[source.slot] = watched_.back();
      sources_[source.slot] = sources_.back();
      sources_.back()->slot = source.slot;
      watched_.pop_back();
      sources_.pop_back();
    }
    return 0;
  }

  void gather(std::optional<std::chrono::nanoseconds> timeout) override {
    if (poll_precisely(watched_, timeout) <= 0) return;
    if (watched_[0].revents != 0) {
      std::array<char, 4096> wakes;
      [[maybe_unused]] const ssize_t count = ::read(watched_[0].fd, wakes.data(), wakes.size());
    }
    for (std::size_t slot = 1; slot < watched_.size(); ++slot) {
      const short events = watched_[slot].revents;
      if ((events & ~POLLOUT) != 0) report(*sources_[slot], readable);
      if ((events & ~POLLIN) != 0) report(*sources_[slot], writable);
    }
  }

  Pipe wake_;
  std::vector<pollfd> watched_;   // the first is the wake pipe
  std::vector<Source*> sources_;  // in the same order
};

}  // namespace

std::unique_ptr<Driver> make_poll_driver() { return std::make_unique<PollDriver>(); }

}  // namespace troupe::detail
