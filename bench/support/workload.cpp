#include "workload.hpp"

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <thread>

namespace bench {
namespace {

const Workload* first_workload = nullptr;

}  // namespace

Count Arguments::operator[](std::string_view name) const {
  for (const std::string_view word : words_) {
    if (!word.starts_with(name) || !word.substr(name.size()).starts_with('=')) continue;
    Count number = 0;
    const auto [end, error] = std::from_chars(word.begin() + name.size() + 1, word.end(), number);
    if (error == std::errc{} && end == word.end()) return number;
  }
  fail("this workload needs the argument " + std::string(name) + "=NUMBER");
}

Workload::Workload(const char* name, void (*run)(Arguments)) noexcept
    : name(name), run(run), next(first_workload) {
  first_workload = this;
}

void say(const char* name, Count number) {
  std::printf("%s %" PRId64 "\n", name, number);
  std::fflush(stdout);
}

void say(const char* name, double number) {
  std::printf("%s %.9f\n", name, number);
  std::fflush(stdout);
}

void report(Clock::duration taken, Count result) {
  say("seconds", std::chrono::duration<double>(taken).count());
  say("result", result);
}

void report_value(double value, Count result) {
  say("value", value);
  say("result", result);
}

void decline() { std::_Exit(77); }

void fail(std::string_view why) {
  std::fprintf(stderr, "%.*s\n", static_cast<int>(why.size()), why.data());
  std::_Exit(1);
}

Count heap_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "RssAnon:") {
  }
  Count kibibytes = 0;
  if (!(status >> kibibytes)) fail("/proc/self/status has no RssAnon");
  return kibibytes * 1024;
}

double idle_cpu_percent(std::chrono::milliseconds time) {
  // Spinning briefly after the last message is not idling.
  std::this_thread::sleep_for(time / 10);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(time);
  const double seconds = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
  return 100 * seconds / std::chrono::duration<double>(time).count();
}

double percentile_us(std::vector<Clock::duration>& samples, double fraction) {
  if (samples.empty()) fail("there are no samples");
  const auto nth =
      samples.begin() + static_cast<Count>(fraction * static_cast<double>(samples.size()));
  std::nth_element(samples.begin(), nth, samples.end());
  return std::chrono::duration<double, std::micro>(*nth).count();
}

void report_compile_time(const std::string& source, const std::string& flags) {
  const std::string command = "cd '" BENCH_REPOSITORY "' && '" BENCH_COMPILER
                              "' -std=c++20 -O2 -c -o /dev/null " +
                              flags + " " + source;
  const Stopwatch stopwatch;
  stopwatch.report(std::system(command.c_str()) == 0 ? 1 : 0);
}

}  // namespace bench

int main(int argc, char** argv) {
  if (argc < 2) bench::fail("usage: --list, or WORKLOAD [NAME=NUMBER]...");
  const std::string_view wanted = argv[1];
  for (const auto* workload = bench::first_workload; workload; workload = workload->next) {
    if (wanted == "--list") std::puts(workload->name);
    if (wanted != workload->name) continue;
    workload->run(bench::Arguments({argv + 2, argv + argc}));
    return 0;
  }
  if (wanted != "--list") bench::fail("there is no such workload; --list names them");
}
