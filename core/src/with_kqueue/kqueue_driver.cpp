#include <sys/types.h>
// Some systems need that one first.
#include <sys/event.h>
#include <sys/stat.h>
#include <unistd.h>

#include "drivers.hpp"
#include "posix/reactor.hpp"
#include "posix/system_calls.hpp"

namespace troupe::detail {
namespace {

/// For macOS and the BSDs. Reading and writing are separate filters, each with its own events.
class KqueueDriver final : public Reactor {
 public:
  KqueueDriver() {
    if (const int error = change(wake_id, EVFILT_USER, EV_ADD | EV_CLEAR); error != 0) {
      throw std::system_error(error_from(error), "cannot start the kqueue driver");
    }
  }

  DriverKind kind() const override { return DriverKind::kqueue; }
  void wake() override { change(wake_id, EVFILT_USER, 0, nullptr, NOTE_TRIGGER); }

 private:
  using Event = struct kevent;
  static constexpr int wake_id = 0;

  /// Returns 0 or an errno value.
  int change(int id, short filter, unsigned short action, Source* source = nullptr,
             unsigned note = 0) {
    Event event{};
    EV_SET(&event, static_cast<std::uintptr_t>(id), filter, action, note, 0, source);
    return ::kevent(descriptor_of(queue_), &event, 1, nullptr, 0, nullptr) == 0 ? 0 : errno;
  }

  /// kqueue takes a file but never reports its end, and refuses devices such as /dev/null.
  static bool never_blocks(const Handle& handle) {
    if (handle.kind() != HandleKind::pipe && handle.kind() != HandleKind::foreign) return false;
    struct stat file{};
    if (::fstat(descriptor_of(handle), &file) != 0) return false;
    return S_ISREG(file.st_mode) || S_ISDIR(file.st_mode) ||
           (S_ISCHR(file.st_mode) && ::isatty(descriptor_of(handle)) == 0);
  }

  int set_filter(Source& source, Interest direction, bool is_wanted) {
    return change(descriptor_of(source.handle), direction == readable ? EVFILT_READ : EVFILT_WRITE,
                  is_wanted ? EV_ADD : EV_DELETE, &source);
  }

  int set_interest(Source& source, Interest interest) override {
    if (source.registered == 0 && never_blocks(source.handle)) return EPERM;
    for (const Interest direction : {readable, writable}) {
      if (((interest ^ source.registered) & direction) == 0) continue;
      const bool is_wanted = (interest & direction) != 0;
      const int error = set_filter(source, direction, is_wanted);
      // A filter that cannot be deleted has gone already, with its descriptor.
      if (error != 0 && is_wanted) return error;
      source.registered ^= direction;
    }
    return 0;
  }

  void gather(std::optional<std::chrono::nanoseconds> timeout) override {
    const timespec limit = to_timespec(timeout.value_or(std::chrono::nanoseconds{}));
    const int count = ::kevent(descriptor_of(queue_), nullptr, 0, events_.data(), max_events,
                               timeout ? &limit : nullptr);
    for (int index = 0; index < count; ++index) {
      const Event& event = events_[index];
      if (event.filter == EVFILT_USER) continue;
      auto& source = *static_cast<Source*>(event.udata);
      if ((event.flags & EV_EOF) != 0) note_socket_error(source, event);
      report(source, event.filter == EVFILT_READ ? readable : writable);
    }
  }

  /// The event carries a socket's error, and libkqueue takes it out of the socket to do so. It
  /// waits in `slot` until the input that came before it has been read.
  static void note_socket_error(Source& source, const Event& event) {
    if (source.handle.kind() != HandleKind::stream) return;
    if (event.fflags != 0) source.slot = event.fflags;
    if (source.connecting || (event.filter == EVFILT_READ && event.data == 0)) {
      source.failure = static_cast<std::int16_t>(source.slot);
    }
  }

  Handle queue_ = own_descriptor(::kqueue(), HandleKind::foreign, "cannot start the kqueue driver");
  std::array<Event, max_events> events_{};
};

}  // namespace

std::unique_ptr<Driver> make_kqueue_driver() { return std::make_unique<KqueueDriver>(); }

}  // namespace troupe::detail
