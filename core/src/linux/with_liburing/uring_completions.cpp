#include "linux/with_liburing/uring_driver.hpp"

namespace troupe::detail {

std::size_t UringDriver::dispatch() {
  std::size_t count = 0;
  // Most messages complete twice: as a receive, and as the send that answers it.
  for (; count < 2 * max_events; ++count) {
    const auto completion = ring_.take_completion();
    if (!completion) break;
    complete(*completion);
  }
  has_completions_ = ring_.has_completions() || ring_.has_requests();
  return count;
}

void UringDriver::complete(const Ring::Completion& completion) {
  const auto request = static_cast<Request>(completion.tag & request_mask);
  if (request == Request::wake && completion.is_last()) watch_wake();
  if (request == Request::wake || request == Request::ignored) return;

  Source& source = *reinterpret_cast<Source*>(completion.tag & ~request_mask);
  if (request == Request::send) {
    complete_send(source, completion.result);
  } else if (request == Request::accept || request == Request::receive) {
    complete_input(source, request, completion);
  } else {
    const Interest ready = request == Request::poll_in ? readable : writable;
    source.registered &= ~ready;
    serve(source, ready);
  }
  if (completion.is_last()) {
    want(source, 0);
    --requests_in_flight_;
    release(source);
  }
}

void UringDriver::complete_input(Source& source, Request request,
                                 const Ring::Completion& completion) {
  if (completion.is_last()) {
    source.registered &= ~readable;
    source.cancelling = false;
  } else if ((source.wanted & readable) == 0 && source.observer != nullptr && !source.cancelling) {
    source.cancelling = true;
    cancel(source, request);
  }

  const int error = -completion.result;
  if (request == Request::accept && completion.result >= 0) {
    Handle stream{above_standard_streams(completion.result), HandleKind::stream, close_descriptor};
    if (stream && source.observer != nullptr) source.observer->on_accepted(std::move(stream));
  } else if (source.observer == nullptr || error == ECANCELED || should_retry(error)) {
    // Nothing to tell. If input is wanted, it is requested again.
  } else if (completion.result > 0) {
    source.observer->on_received(ring_.received(completion));
  } else if (error == ENOBUFS) {
    // Reading it directly keeps this stream from losing the race for buffers again and again.
    serve(source, readable);
  } else if (request == Request::receive || !is_transient_accept_error(error)) {
    end_input(source, error_from(error));
  }
  ring_.recycle_buffer(completion);
}

void UringDriver::complete_send(Source& source, int result) {
  sends_[source.slot - 1]->pieces.clear();
  free_slots_.push_back(std::exchange(source.slot, 0));
  if (source.observer == nullptr) return;
  if (result >= 0) {
    source.observer->on_sent({.count = static_cast<std::size_t>(result)});
  } else if (should_retry(-result)) {
    want(source, writable);
  } else {
    source.observer->on_sent({.error = error_from(-result)});
  }
}

}  // namespace troupe::detail
