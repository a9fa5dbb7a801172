#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "troupe/net/framing.hpp"

namespace fuzz {

/// What `step` makes of `stream` when that arrives in pieces of this size. `step(input, story)`
/// adds one message to the story, or returns false for more input, or throws to refuse the rest.
template <class Step>
std::string story_of(std::string_view stream, std::size_t piece_bytes, Step step) {
  std::string story;
  troupe::ByteBuffer arrived;
  try {
    for (std::size_t at = 0; at < stream.size(); at += piece_bytes) {
      arrived.append(stream.substr(at, piece_bytes));
      troupe::net::Input input{arrived};
      while (step(input, story)) {
      }
    }
  } catch (const std::runtime_error&) {
    story += "<refused>";
  }
  return story;
}

/// A parser must make the same of its input however the network cuts it.
template <class MakeStep>
void require_one_story(const std::uint8_t* data, std::size_t size, MakeStep make_step) {
  const std::string_view stream{reinterpret_cast<const char*>(data), size};
  const std::string whole = story_of(stream, size, make_step());
  for (const std::size_t piece_bytes : {1, 7}) {
    if (story_of(stream, piece_bytes, make_step()) != whole) std::abort();
  }
}

}  // namespace fuzz
