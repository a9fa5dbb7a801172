// The key-value sample's commands parse alike however they are cut. Its headers come first, so that
// they stay out of the namespace.

#include <fmt/ranges.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <troupe/net.hpp>
#include <unordered_map>
#include <vector>

#include "pieces.hpp"

namespace sample {
#include "../../samples/key_value.cpp"
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::require_one_story(data, size, [] {
    return [framer = sample::Resp{}](troupe::net::Input& input, std::string& story) mutable {
      const auto commands = framer.next(input);
      for (const auto& [source, words, count] : commands.value_or(sample::Pipeline{})) {
        story += fmt::format("<{} {}>", count, fmt::join(words, "|"));
      }
      return commands.has_value();
    };
  });
  return 0;
}
