#include "troupe/net/descriptor_watch.hpp"

#include "events/event_source.hpp"

namespace troupe::net {
namespace {

class WatchSource final : public detail::EventQueue<Ready> {
 public:
  explicit WatchSource(int descriptor)
      : EventQueue(detail::duplicate_descriptor(descriptor, HandleKind::foreign,
                                                "cannot watch this descriptor"),
                   "DescriptorWatch"),
        descriptor_(descriptor) {}

  void notify(detail::Addressee<Ready> reader, Interest interest) {
    interest_ = interest;
    events_.clear();  // what still holds is reported again
    set_reader(reader);
  }

  Task<> wait(Direction direction) { return await_ready(shared(this), direction); }

 private:
  static Task<> await_ready(std::shared_ptr<WatchSource> self, Direction direction) {
    const std::uint64_t before = self->times_ready(direction);
    while (self->times_ready(direction) == before) {
      self->throw_if_abandoned();
      self->driver_->await_ready(*self->channel_, direction);
      co_await self->changed_.wait_for_io("a watched descriptor");
    }
  }

  std::uint64_t& times_ready(Direction direction) {
    return direction == Direction::read ? times_readable_ : times_writable_;
  }

  // Not while a handler may still be dealing with the last report.
  void update_input(bool is_wanted) override {
    is_armed_ = is_wanted && !has_event() && !is_event_posted();
    if (is_armed_ && interest_.read) driver_->await_ready(*channel_, Direction::read);
    if (is_armed_ && interest_.write) driver_->await_ready(*channel_, Direction::write);
  }

  void on_ready(Direction direction) override {
    ++times_ready(direction);
    changed_.notify_all();
    const bool is_read = direction == Direction::read;
    if (is_armed_ && (is_read ? interest_.read : interest_.write)) {
      // Both directions may report from one arming, so that neither starves the other.
      add({.descriptor = descriptor_, .readable = is_read, .writable = !is_read});
      is_armed_ = events_.size() == 1;
    }
  }

  const int descriptor_;
  Interest interest_;
  bool is_armed_ = false;
  std::uint64_t times_readable_ = 0;
  std::uint64_t times_writable_ = 0;
};

}  // namespace

DescriptorWatch::DescriptorWatch(int descriptor)
    : source_(std::make_shared<WatchSource>(descriptor)) {}

void DescriptorWatch::set_reader(detail::Addressee<Ready> reader, Interest interest) {
  source_.bound<WatchSource>().notify(reader, interest);
}

Task<> DescriptorWatch::readable() { return source_.bound<WatchSource>().wait(Direction::read); }

Task<> DescriptorWatch::writable() { return source_.bound<WatchSource>().wait(Direction::write); }

}  // namespace troupe::net
