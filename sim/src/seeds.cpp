#include "troupe/sim/seeds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>

namespace troupe::sim {
namespace {

struct SeedRange {
  std::uint64_t first;
  std::uint64_t last;
};

std::optional<std::uint64_t> parse_seed(std::string_view text) {
  std::uint64_t seed = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, seed);
  return error == std::errc{} && stop == end ? std::optional{seed} : std::nullopt;
}

std::optional<SeedRange> seeds_of_environment() {
  const char* value = std::getenv("TROUPE_SEED");
  std::string_view text = value != nullptr ? value : "";
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  text = text.substr(0, text.find_last_not_of(spaces) + 1);
  if (text.empty()) return std::nullopt;

  const std::size_t dots = text.find("..");
  const auto first = parse_seed(text.substr(0, dots));
  const auto last = dots == std::string_view::npos ? first : parse_seed(text.substr(dots + 2));
  if (!first || !last || *last < *first) {
    throw Misuse(
        fmt::format("TROUPE_SEED is {:?}: write a seed, as in 7, or a range, as in 0..999", text));
  }
  return SeedRange{*first, *last};
}

}  // namespace

std::optional<FailingSeed> find_failing_seed(std::uint64_t count, Options options,
                                             const std::function<void(const Options&)>& trial) {
  if (count == 0) throw Misuse("with a count of 0 seeds, nothing would be tested");
  const auto [first, last] =
      seeds_of_environment().value_or(SeedRange{options.seed, options.seed + count - 1});
  const Trace blank = options.trace != nullptr ? *options.trace : Trace{};
  Trace own;
  if (options.trace == nullptr) options.trace = &own;
  for (options.seed = first;; ++options.seed) {
    *options.trace = blank;
    try {
      trial(options);
    } catch (...) {
      return FailingSeed{options.seed, describe(std::current_exception()),
                         options.trace->to_string()};
    }
    if (options.seed == last) return std::nullopt;
  }
}

}  // namespace troupe::sim
