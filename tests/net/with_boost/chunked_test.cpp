#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "http/with_boost/framers.hpp"

namespace {
namespace chunked_requests {

using troupe::detail::BadHttp;
using troupe::detail::ParsedRequest;
using Pieces = std::vector<std::string_view>;

constexpr std::size_t max_head_bytes = 200;
constexpr std::string_view head =
    "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n";

/// The requests and the refusal that come of these pieces, with no end of input to prompt them.
std::string frame(const Pieces& pieces) {
  troupe::detail::RequestFramer framer{max_head_bytes, 100};
  troupe::ByteBuffer arrived;
  std::string story;
  for (const std::string_view piece : pieces) {
    arrived.append(piece);
    troupe::net::Input input{arrived};
    while (const auto event = framer.next(input)) {
      if (const auto* fault = std::get_if<BadHttp>(&*event)) return story + fault->what();
      if (const auto* parsed = std::get_if<ParsedRequest>(&*event)) {
        story += fmt::format("{}[{}]", parsed->request.headers.text(), parsed->request.body.view());
      }
    }
  }
  return story;
}

Pieces bytes_of(std::string_view text) {
  Pieces pieces;
  for (std::size_t at = 0; at < text.size(); ++at) pieces.push_back(text.substr(at, 1));
  return pieces;
}

TEST(ChunkedRequest, EndsAtItsLastByteWhereverItIsSplitAndKeepsNoTrailer) {
  const std::pair<std::string_view, std::string_view> bodies[] = {
      {"0\r\n\r\n", ""},
      {"1\r\na\r\n0\r\n\r\n", "a"},
      {"2;x=y\r\n\r\n\r\nA\r\n0123456789\r\n00;z\r\n\r\n", "\r\n0123456789"},
      {"0\r\nA:\r\n\r\n", ""},
      {"1\r\na\r\n0\r\nHost: forged\r\nX-Tag: forged\r\n\r\n", "a"},
  };
  for (const auto& [chunks, body] : bodies) {
    SCOPED_TRACE(chunks);
    const std::string whole = fmt::format("{}{}", head, chunks);
    const std::string_view text = whole;
    const std::string expected = fmt::format("Host: a\r\nTransfer-Encoding: chunked\r\n[{}]", body);
    for (std::size_t at = 1; at < text.size(); ++at) {
      EXPECT_EQ(frame({text.substr(0, at)}), "") << at;
      EXPECT_EQ(frame({text.substr(0, at), text.substr(at)}), expected) << at;
    }
    EXPECT_EQ(frame(bytes_of(text)), expected);
    EXPECT_EQ(frame({text, text}), expected + expected);
  }
}

TEST(ChunkedRequest, IsRefusedIfItsTrailerGoesOnInShortLines) {
  std::string text = fmt::format("{}0\r\n", head);
  while (text.size() < head.size() + 2 * max_head_bytes) text += "A: b\r\n";
  EXPECT_THAT(frame(bytes_of(text)), testing::HasSubstr("the trailer is too long"));
}

}  // namespace chunked_requests
}  // namespace
