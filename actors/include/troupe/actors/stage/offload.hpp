#pragma once

#include <cstdint>
#include <exception>
#include <type_traits>
#include <utility>

#include "troupe/actors/lifecycle.hpp"
#include "troupe/actors/stage/handler.hpp"
#include "troupe/core/blocking.hpp"

namespace troupe::detail {

/// A pool job whose outcome goes, as a message, to the life of the actor that started it.
template <class A, class Call, class T = std::invoke_result_t<Call&>>
class OffloadedJob final : public Job, public Pooled {
 public:
  OffloadedJob(const Cell& cell, Call&& call)
      : actor_(cell.id()), life_(cell.life), call_(std::move(call)) {}

 private:
  struct Outcome {
    static constexpr const Activity& activity = activity_of<A, T>;
    static constexpr RecordKind kind = RecordKind::event;

    void operator()(Cell& cell) {
      if (cell.life != life) return;
      if constexpr (handles_optional<A, JobFailed>()) {
        if (result.error) return handle<A, JobFailed>(cell, JobFailed{result.error});
      }
      if constexpr (std::is_void_v<T>) {
        result.take();
      } else {
        handle<A, T>(cell, result.take());
      }
    }

    Result<T> result;
    std::uint32_t life;
  };

  void execute() noexcept override { result_.capture(call_); }
  void finish() noexcept override {
    post_step<Outcome>(actor_, std::move(result_), life_);
    delete this;
  }
  void drop() noexcept override { delete this; }

  Id actor_;
  std::uint32_t life_;
  Call call_;
  Result<T> result_;
};

}  // namespace troupe::detail
