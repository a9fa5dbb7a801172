#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "troupe/cluster/wire/frame.hpp"

namespace sample {

enum class Colour : std::uint8_t { red, green };

struct Tree {
  std::vector<Tree> branches;
  bool operator==(const Tree&) const = default;
};
TROUPE_MESSAGE(Tree, branches);

/// A field of each kind.
struct Everything {
  bool flag = false;
  std::int8_t small = 0;
  std::int64_t large = 0;
  std::uint64_t natural = 0;
  double real = 0;
  Colour colour = Colour::red;
  std::string text;
  troupe::Bytes bytes;
  std::optional<int> maybe;
  std::vector<bool> list;
  std::set<int> set;
  std::map<std::string, int> map;
  std::chrono::milliseconds length{};
  std::chrono::sys_seconds date{};
  Tree tree;
  bool operator==(const Everything&) const = default;
};
TROUPE_MESSAGE(Everything, flag, small, large, natural, real, colour, text, bytes, maybe, list, set,
               map, length, date, tree);

inline Everything example() {
  using std::chrono::milliseconds, std::chrono::seconds;
  return {.flag = true,
          .small = -128,
          .large = -(std::int64_t{1} << 40),
          .natural = 300,
          .real = 0.5,
          .colour = Colour::green,
          .text = "é",
          .bytes = troupe::Bytes{"\x01\xff"},
          .maybe = std::nullopt,
          .list = {true, false},
          .set = {1, 2},
          .map = {{"k", 3}},
          .length = milliseconds{1500},
          .date = std::chrono::sys_seconds{seconds{1'700'000'000}},
          .tree = {{Tree{}}}};
}

}  // namespace sample
