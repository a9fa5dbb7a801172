#include "stream/stream_filter.hpp"

#include "stream/stream_hub.hpp"
#include "troupe/core/platform.hpp"

namespace troupe::detail {

void StreamFilter::start() {
  if (stream_.output_) std::swap(for_socket_, *stream_.output_);
  const Bytes unread = stream_.inbox_.take();
  stream_.is_starved_ = true;
  filter_->start(*this);
  if (!unread.empty()) on_input(unread.view());
  if (stream_.has_socket_input_ended_) on_input_ended();
}

void StreamFilter::stop() {
  has_failed_ = true;
  filter_.reset();
  for_socket_.clear();
}

void StreamFilter::on_input(std::string_view bytes) {
  if (!has_failed_) filter_->on_input(bytes);
}

void StreamFilter::on_input_ended() {
  if (!has_failed_) filter_->on_input_ended();
  if (is_shaking_hands()) {
    fail(socket_error_code(std::errc::connection_aborted), "the peer left during the handshake");
  }
}

void StreamFilter::pass_output() {
  // The rest waits in the stream's queue, where the write limit sees it.
  constexpr std::size_t max_ahead = std::size_t{256} * 1024;
  if (!is_established_) return;
  OutputQueue* plain = stream_.output_.get();
  while (!has_failed_ && plain != nullptr && !plain->empty()) {
    if (for_socket_.size() >= max_ahead) return;
    const Bytes piece = plain->pieces().front().slice(0, max_ahead);
    plain->consume(piece.size());
    filter_->on_output(piece.view());
  }
  if (!has_failed_ && !stream_.is_writable() && !std::exchange(has_ended_output_, true)) {
    filter_->on_output_ended();
  }
}

void StreamFilter::establish() {
  is_established_ = true;
  run_at_end_of_turn(stream_);
}

void StreamFilter::send(std::string_view bytes) {
  if (stream_.output_state_ > Stream::OutputState::ending) return;
  for_socket_.push(bytes);
  stream_.has_written_ = true;
  run_at_end_of_turn(stream_);
}

void StreamFilter::deliver(std::string_view bytes) { stream_.add_input(bytes); }

void StreamFilter::end_input() { stream_.end_input(); }

void StreamFilter::fail(std::error_code error, std::string reason) {
  has_failed_ = true;
  stream_.note_error(error, std::move(reason));
  stream_.extras().has_lost_output = true;
  if (stream_.output_) stream_.output_->clear();
  if (stream_.is_writable()) stream_.output_state_ = Stream::OutputState::ending;
  run_at_end_of_turn(stream_);
  stream_.end_input();
}

}  // namespace troupe::detail
