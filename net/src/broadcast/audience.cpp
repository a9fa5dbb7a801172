#include "broadcast/audience.hpp"

namespace troupe::detail {

BroadcastMember::~BroadcastMember() {
  if (audience_ != nullptr) audience_->remove(*this);
}

std::string_view BroadcastMember::waiting() const {
  return audience_->log_.view().substr(collected_ - audience_->log_start_);
}

void BroadcastMember::mark_collected() { collected_ = audience_->log_end(); }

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
  member.collected_ = member.served_ = log_end();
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
  while (log_.size() > max_log_bytes) {
    if (is_anyone_behind()) serve_next();
    trim_log();
  }
  run_at_end_of_turn(*this);
}

bool Audience::is_anyone_behind() const {
  return !fed_.empty() && (*fed_.begin()).served_ != log_end();
}

Stream& Audience::serve_next() {
  BroadcastMember& member = *fed_.begin();
  fed_.push_back(member);
  member.served_ = log_end();
  member.stream_->write(
      log_.bytes().slice(std::exchange(member.collected_, log_end()) - log_start_));
  return *member.stream_;
}

void Audience::trim_log() {
  const std::uint64_t needed_from = fed_.empty() ? log_end() : (*fed_.begin()).served_;
  log_.discard(needed_from - std::exchange(log_start_, needed_from));
}

void Audience::run_deferred() noexcept {
  constexpr int members_per_turn = 32;
  for (int count = 0; count < members_per_turn && is_anyone_behind(); ++count) {
    serve_next().flush_now();
  }
  trim_log();
  if (is_anyone_behind()) run_at_end_of_turn(*this);
}

}  // namespace troupe::detail
