#pragma once

// For tests that link GoogleTest themselves.

#include <gtest/gtest.h>

#include <concepts>
#include <cstdint>

#include "troupe/sim.hpp"

namespace troupe {
namespace detail {

inline int failures_in(const testing::TestInfo& test) {
  int count = 0;
  for (int part = 0; part < test.result()->total_part_count(); ++part) {
    if (test.result()->GetTestPartResult(part).failed()) ++count;
  }
  return count;
}

}  // namespace detail

namespace sim {

/// Runs `body` with `count` seeds, as `find_failing_seed` does. The first that throws or fails an
/// expectation fails the test, with how to replay it and its trace. `body` is an app, or a function
/// that takes the options and calls `simulate`.
template <class Body>
  requires App<Body> || std::invocable<Body&, const Options&>
void for_each_seed(std::uint64_t count, const Options& options, Body&& body) {
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  if (test == nullptr) throw Misuse("for_each_seed is for a TEST; elsewhere use find_failing_seed");
  const int earlier_failures = detail::failures_in(*test);
  const auto failure = find_failing_seed(count, options, [&](const Options& each) {
    if constexpr (App<Body>) {
      static_cast<void>(simulate(each, body));
    } else {
      body(each);
    }
    if (detail::failures_in(*test) != earlier_failures) throw Error("an expectation failed");
  });
  if (!failure) return;
  ADD_FAILURE_AT(test->file(), test->line())
      << "seed " << failure->seed << " failed: " << failure->error
      << "\nTo replay it, set TROUPE_SEED=" << failure->seed
      << " and run this program with --gtest_filter=" << test->test_suite_name() << '.'
      << test->name() << '\n'
      << failure->trace;
}

}  // namespace sim
}  // namespace troupe
