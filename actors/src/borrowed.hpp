#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "troupe/core/errors.hpp"
#include "troupe/core/task_frame.hpp"

namespace troupe::detail {

/// Finds started tasks whose parameters refer to something that is gone before they begin.
class BorrowedMemory {
 public:
  static Misuse dangling_error();

  /// Throws if `task` refers to the stack or the running record. Otherwise it sets `dangles` if
  /// something that the task refers to is freed before the next `stop_watching`.
  void check(const TaskFrame* task, bool& dangles);
  void on_freed(std::span<const std::byte> memory) noexcept;
  /// Call it when any task begins, or is destroyed before it has.
  void stop_watching() noexcept;

 private:
  struct Loan {
    const void* address;
    bool* dangles;
  };

  std::vector<Loan> loans_;
};

}  // namespace troupe::detail
