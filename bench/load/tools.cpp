// Load from the field's own tools: wrk and redis-benchmark.
#include <cstdio>
#include <cstdlib>

#include "workload.hpp"

namespace bench::tools {
namespace {

std::string output_of(const std::string& command) {
  say("started", Count{1});
  FILE* pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) fail("cannot run " + command);
  std::string output;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  if (pclose(pipe) != 0) fail(command + " failed: " + output);
  return output;
}

std::string flag(const char* name, Count value) { return name + std::to_string(value); }

// The text after `label`, which must be there.
const char* after(const std::string& output, std::string_view label) {
  const std::size_t at = output.find(label);
  if (at == std::string::npos) fail("no " + std::string(label) + " in: " + output);
  return &output[at + label.size()];
}

double microseconds(const char* text) {
  char* unit = nullptr;
  const double number = std::strtod(text, &unit);
  return number * (*unit == 'u' ? 1 : *unit == 'm' ? 1e3 : 1e6);
}

// It runs for whole seconds only.
void run_wrk(Arguments args) {
  const std::string output = output_of(
      "wrk --latency -t1" + flag(" -d", (args["milliseconds"] + 999) / 1000) +
      flag(" -c", args["connections"]) + flag(" http://127.0.0.1:", args["port"]) + "/hello");
  if (output.find("Non-2xx") != std::string::npos || output.find("errors") != std::string::npos) {
    fail(output);
  }
  const std::size_t total_line = output.rfind('\n', output.find(" requests in "));
  const Count requests = std::atoll(&output.at(total_line));
  say("operations", requests);
  say("seconds", requests / std::atof(after(output, "Requests/sec:")));
  say("p50_us", microseconds(after(output, " 50% ")));
  say("p99_us", microseconds(after(output, " 99% ")));
}

// SETs and then as many GETs. It exits with an error if the server answers with one.
void run_redis_benchmark(Arguments args) {
  const Count requests = args["requests"];
  const std::string output = output_of(
      "redis-benchmark --csv -h 127.0.0.1 -t set,get -r 100000" + flag(" -p ", args["port"]) +
      flag(" -n ", requests) + flag(" -c ", args["connections"]) + flag(" -P ", args["pipeline"]));
  double seconds = 0;
  double p50_ms = 0;
  double p99_ms = 0;
  for (const char* test : {"\"SET\",", "\"GET\","}) {
    double rate = 0;
    if (std::sscanf(after(output, test), R"("%lf","%*f","%*f","%lf","%*f","%lf")", &rate, &p50_ms,
                    &p99_ms) != 3) {
      fail("cannot read: " + output);
    }
    seconds += requests / rate;
  }
  say("operations", 2 * requests);
  say("seconds", seconds);
  say("p50_us", p50_ms * 1e3);
  say("p99_us", p99_ms * 1e3);
}

const Workload wrk{"wrk", run_wrk};
const Workload redis_benchmark{"redis_benchmark", run_redis_benchmark};

}  // namespace
}  // namespace bench::tools
