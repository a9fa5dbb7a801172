#include "broadcast/audience.hpp"

namespace troupe::detail {

BroadcastMember::~BroadcastMember() {
  if (audience_ != nullptr) audience_->remove(*this);
}

std::string_view BroadcastMember::waiting() const {
  return audience_->log_.view().substr(collected_);
}

void BroadcastMember::mark_collected() { collected_ = audience_->log_.size(); }

Audience::~Audience() {
  for (const BroadcastMember& member : fed_) member.stream_->set_feed(nullptr);
  fed_.splice(unfed_);
  for (BroadcastMember& member : fed_) member.audience_ = nullptr;
}

void Audience::add(BroadcastMember& member) {
  member.audience_ = this;
  unfed_.push_back(member);
}

void Audience::remove(BroadcastMember& member) {
  if (member.stream_->feed() == &member) {
    member.stream_->collect_feed();
    member.stream_->set_feed(nullptr);
  }
  member.unlink();
  if (fed_.empty() && unfed_.empty()) on_emptied();
}

void Audience::feed(BroadcastMember& member) {
  member.mark_collected();
  member.stream_->set_feed(&member);
  fed_.push_back(member);
}

void Audience::publish(std::string_view payload, bool is_binary) {
  constexpr std::size_t max_log_bytes = std::size_t{128} * 1024;
  for (auto next = unfed_.begin(); next != unfed_.end();) {
    BroadcastMember& member = *next;
    ++next;
    if (member.stream_->feed() == nullptr) feed(member);
  }
  const std::size_t start = log_.size();
  format(log_, payload, is_binary);
  if (!unfed_.empty()) {
    const Bytes framed{log_.view().substr(start)};
    for (const BroadcastMember& member : unfed_) member.stream_->write(framed);
  }
  if (log_.size() >= max_log_bytes) share_log();
  run_at_end_of_turn(*this);
}

void Audience::share_log() {
  const Bytes log = log_.take();
  for (BroadcastMember& member : fed_) {
    member.stream_->write(log.slice(std::exchange(member.collected_, 0)));
  }
}

void Audience::run_deferred() noexcept {
  share_log();
  for (const BroadcastMember& member : fed_) member.stream_->flush_now();
}

}  // namespace troupe::detail
