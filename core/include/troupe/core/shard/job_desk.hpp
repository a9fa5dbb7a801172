#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "troupe/core/shard/parts.hpp"

namespace troupe::detail {

/// One shard's dealings with the pool: jobs go there a turn's worth at a time, and are counted.
class JobDesk {
 public:
  static constexpr std::size_t max_in_flight = 1U << 20;
  static constexpr std::size_t batch = 128;  ///< the most that it takes in at once

  JobDesk(Context& context, Pool& pool) : context_(context), pool_(pool) {}

  void submit(Job& job, Allowance allowance);
  void flush();

  /// Takes in executed jobs, unless some are still waiting to be finished.
  void receive();
  [[nodiscard]] bool has_work() const { return executed_count_ != 0; }
  std::size_t finish_jobs();
  void drop_executed_jobs();

  [[nodiscard]] std::size_t in_flight() const { return in_flight_; }

 private:
  [[nodiscard]] unsigned shard() const { return context_.port - context_.first_port; }

  Context& context_;
  Pool& pool_;
  std::array<std::vector<Job*>, 2> unsent_;  // by allowance
  std::array<Job*, batch> executed_{};
  std::size_t executed_count_ = 0;
  std::size_t in_flight_ = 0;
  bool is_congested_ = false;
};

}  // namespace troupe::detail
