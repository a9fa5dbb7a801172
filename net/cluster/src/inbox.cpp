#include "inbox.hpp"

#include "desk.hpp"

namespace troupe::cluster::detail {

void Inbox::put(std::uint64_t subscription, Incoming message) {
  std::unique_lock lock{mutex_};
  if (bytes_ > max_bytes_) {
    lock.unlock();
    tally_->dropped.add(1, "a shard is too far behind, and its receive buffer is full");
    return;
  }
  bytes_ += message.weight();
  arrived_.push_back({subscription, std::move(message)});
  if (std::exchange(is_delivery_posted_, true)) return;
  lock.unlock();
  post_delivery();
}

void Inbox::report_disconnection() {
  core::post_call(core::port_id(port_), [inbox = shared_from_this()] {
    if (inbox->desk_ != nullptr) inbox->desk_->on_disconnected();
  });
}

void Inbox::post_delivery() {
  core::post_call(core::port_id(port_), [inbox = shared_from_this()] { inbox->deliver_some(); });
}

// The next slice queues behind the messages that this one makes, so they cannot pile up.
void Inbox::deliver_some() {
  if (desk_ == nullptr) return;
  if (taken_.empty()) {
    const std::lock_guard lock{mutex_};
    taken_.swap(arrived_);
  }
  std::size_t delivered = 0;
  for (; !taken_.empty() && delivered < slice_bytes; taken_.pop_front()) {
    delivered += taken_.front().message.weight();
    desk_->receive(taken_.front().subscription, std::move(taken_.front().message));
  }
  std::unique_lock lock{mutex_};
  bytes_ -= delivered;
  is_delivery_posted_ = bytes_ != 0;
  if (!is_delivery_posted_) return;
  lock.unlock();
  post_delivery();
}

}  // namespace troupe::cluster::detail
