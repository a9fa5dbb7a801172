// The programs' side of the harness's protocol, which docs/benchmarks.md describes.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;
using Count = std::int64_t;

// The `name=number` words of the command line.
class Arguments {
 public:
  explicit Arguments(std::span<char* const> words) : words_(words) {}

  // Ends the program if there is no such argument.
  Count operator[](std::string_view name) const;

 private:
  std::span<char* const> words_;
};

// Defining one at namespace scope adds a workload to the program.
struct Workload {
  Workload(const char* name, void (*run)(Arguments)) noexcept;

  const char* name;
  void (*run)(Arguments);
  const Workload* next;
};

// Each prints one line of `name number`, flushed.
void say(const char* name, Count number);
void say(const char* name, double number);

// The end of a timed workload. The harness checks `result` against the row's `expect`.
void report(Clock::duration taken, Count result);
// The end of one that measures something else, in the row's unit.
void report_value(double value, Count result);

// Ends a program that cannot run a workload with these arguments. The row goes without it.
[[noreturn]] void decline();
[[noreturn]] void fail(std::string_view why);

class Stopwatch {
 public:
  Clock::duration elapsed() const { return Clock::now() - started_; }
  void report(Count result) const { bench::report(elapsed(), result); }

 private:
  Clock::time_point started_ = Clock::now();
};

// The same numbers for every contender, at next to no cost.
class Random {
 public:
  explicit Random(Count seed) : state_(static_cast<std::uint32_t>(seed)) {}

  Count below(Count limit) {
    state_ = state_ * 1664525 + 1013904223;
    return static_cast<Count>((std::uint64_t{state_} * limit) >> 32);
  }

 private:
  std::uint32_t state_;
};

// Resident memory that no file backs.
Count heap_bytes();

// Sleeps on this thread, and gives the percentage of a core that the process used meanwhile.
double idle_cpu_percent(std::chrono::milliseconds time);

// Reorders the samples. `fraction` is 0.5 for the median.
double percentile_us(std::vector<Clock::duration>& samples, double fraction);

// Reports how long the build's compiler takes over a file, given relative to the repository.
void report_compile_time(const std::string& source, const std::string& flags);

}  // namespace bench
