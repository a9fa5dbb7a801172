#pragma once

#include <utility>
#include <vector>

#include "troupe/core/future.hpp"

namespace troupe::detail {

inline constexpr Activity shard_inspection{"a shard", "a request to show its state"};

/// Has each shard run `inspect()` behind the messages that already wait there. In shard order.
template <class Inspect, class T = std::invoke_result_t<Inspect&>>
std::vector<Future<T>> ask_shards(const char* call, Inspect inspect) {
  std::vector<Future<T>> answers;
  for (unsigned shard = 0; shard < shard_context(call).shard_count; ++shard) {
    Promise<T> promise;
    answers.push_back(promise.make_future(shard_inspection, forever));
    post_call(port_id(here->first_port + shard), [inspect, kept = std::move(promise)]() mutable {
      try {
        kept.set_value(inspect());
      } catch (...) {
        kept.set_error(std::current_exception());
      }
    });
  }
  return answers;
}

}  // namespace troupe::detail
