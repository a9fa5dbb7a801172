#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "drivers.hpp"
#include "linux/wake_event.hpp"
#include "posix/reactor.hpp"

namespace troupe::detail {
namespace {

class EpollDriver final : public Reactor {
 public:
  EpollDriver() {
    epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.ptr = nullptr}};
    if (::epoll_ctl(epoll(), EPOLL_CTL_ADD, wake_.descriptor(), &event) != 0) {
      throw std::system_error(last_error(), "cannot start the epoll driver");
    }
  }

  DriverKind kind() const override { return DriverKind::epoll; }
  void wake() override { wake_.signal(); }

 private:
  int epoll() const { return descriptor_of(epoll_); }

  int set_interest(Source& source, Interest interest) override {
    epoll_event event{.events = 0, .data = {.ptr = &source}};
    if ((interest & readable) != 0) event.events |= EPOLLIN;
    if ((interest & writable) != 0) event.events |= EPOLLOUT;
    int change = EPOLL_CTL_MOD;
    if (source.registered == 0) change = EPOLL_CTL_ADD;
    if (interest == 0) change = EPOLL_CTL_DEL;
    return ::epoll_ctl(epoll(), change, descriptor_of(source.handle), &event) == 0 ? 0 : errno;
  }

  void gather(std::optional<std::chrono::nanoseconds> timeout) override {
    const int count = wait_for_events(timeout);
    for (int index = 0; index < count; ++index) {
      const std::uint32_t events = events_[index].events;
      auto* source = static_cast<Source*>(events_[index].data.ptr);
      if (source == nullptr) continue;
      if ((events & ~EPOLLOUT) != 0) report(*source, readable);
      if ((events & ~EPOLLIN) != 0) report(*source, writable);
    }
  }

  int wait_for_events(std::optional<std::chrono::nanoseconds> timeout) {
    if (timeout && timeout->count() > 0) {
      if (has_pwait2_) {
        const timespec limit = to_timespec(*timeout);
        const long count = ::syscall(pwait2_call, epoll(), events_.data(), max_events, &limit,
                                     nullptr, std::size_t{0});
        if (count >= 0 || errno == EINTR) return static_cast<int>(count);
        has_pwait2_ = false;  // before Linux 5.11, or filtered by a container
      }
      pollfd whole{.fd = epoll(), .events = POLLIN};
      if (poll_precisely({&whole, 1}, timeout) <= 0) return 0;
    }
    return ::epoll_wait(epoll(), events_.data(), max_events, timeout ? 0 : -1);
  }

#ifdef SYS_epoll_pwait2
  static constexpr long pwait2_call = SYS_epoll_pwait2;
#else
  static constexpr long pwait2_call = -1;  // fails with ENOSYS
#endif

  Handle epoll_ = own_descriptor(::epoll_create1(EPOLL_CLOEXEC), HandleKind::foreign,
                                 "cannot start the epoll driver");
  WakeEvent wake_;
  bool has_pwait2_ = true;
  std::array<epoll_event, max_events> events_{};
};

}  // namespace

std::unique_ptr<Driver> make_epoll_driver() { return std::make_unique<EpollDriver>(); }

}  // namespace troupe::detail
