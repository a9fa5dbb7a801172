#include <gmock/gmock.h>

#include <random>

#include "framing_transcript.hpp"
#include "troupe/net/address.hpp"

namespace {
namespace parsing_test {

using namespace troupe;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using troupe::testing::transcript;

TEST(Addresses, AreReadAsPeopleTypeThem) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"127.0.0.1:0", "127.0.0.1:0"},
      {" tcp://10.0.0.1:65535\r\n", "10.0.0.1:65535"},
      {"[0:0::1]:80", "[::1]:80"},
      {"[fe80::1%2]:1", "[fe80::1%2]:1"},
      {"Example.COM:443", "example.com:443"},
      {"UNIX:/run/A b.sock", "unix:/run/A b.sock"}};
  for (const auto& [typed, canonical] : cases) {
    EXPECT_EQ(fmt::format("{}", net::Address{typed}), canonical);
    EXPECT_EQ(net::Address{typed}, net::Address{canonical});
  }
  EXPECT_EQ(net::Address("::1", 80).host(), "::1");
  EXPECT_FALSE(net::Address{"localhost:1"}.endpoint());
}

TEST(Addresses, SayWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "HOST:PORT"},          {"localhost", "HOST:PORT"},      {"[::1]", "HOST:PORT"},
      {":80", "host is missing"}, {"host:65536", "0 to 65535"},    {"host:-1", "0 to 65535"},
      {"host:", "0 to 65535"},    {"host:80x", "0 to 65535"},      {"::1:80", "brackets"},
      {"1.2.3:80", "malformed"},  {"256.0.0.1:80", "malformed"},   {"[::g]:80", "malformed"},
      {"a\nb:80", "'a?b'"},       {"http://host:80", "not a URL"}, {"unix:", "path"}};
  for (const auto& [typed, complaint] : cases) {
    EXPECT_THAT([&] { return net::Address{typed}; },
                ThrowsMessage<std::invalid_argument>(HasSubstr(complaint)));
  }
}

TEST(LineFramer, GivesTheSameLinesWhereverTheStreamIsCut) {
  const std::string stream = "\xEF\xBB\xBFone\r\n\nfour\r\nfive!\nmuch too long\r\na\rb\nlast";
  for (std::size_t piece = 1; piece <= stream.size(); ++piece) {
    EXPECT_THAT(transcript(net::Lines{.max_bytes = 4}, stream, piece),
                ElementsAre("one", "", "four", "<too long>", "<too long>", "a\rb", "last"));
  }
}

TEST(LineFramer, KeepsNothingOfAnEndlessLine) {
  net::Lines lines{.max_bytes = 10};
  ByteBuffer arrived;
  net::Input input{arrived};
  int complaints = 0;
  for (int round = 0; round < 100; ++round) {
    arrived.append("0123456789AB");
    while (lines.next(input)) ++complaints;
    EXPECT_TRUE(arrived.empty());
  }
  EXPECT_EQ(complaints, 1);
}

TEST(LengthFramer, ReadsBackWhatItFramed) {
  std::minstd_rand random{7};
  for (std::size_t width = 1; width <= 8; ++width) {
    const net::LengthPrefixed framer{.prefix_bytes = width};
    std::vector<std::string> payloads{""};
    while (payloads.size() < 20) {
      payloads.emplace_back(random() % (width == 1 ? 256 : 700), static_cast<char>(random()));
    }
    std::string stream;
    for (const std::string& payload : payloads) stream += framer.frame(payload).view();
    EXPECT_EQ(transcript(framer, stream, 1 + random() % 300), payloads);
  }
}

TEST(LengthFramer, RefusesALongFrameFromItsPrefixAlone) {
  EXPECT_THAT(transcript(net::LengthPrefixed{}, "\xFF\xFF\xFF\xFF", 1), ElementsAre("<refused>"));
  EXPECT_THAT([] { net::LengthPrefixed{.prefix_bytes = 1}.frame(std::string(256, 'x')); },
              ThrowsMessage<std::system_error>(HasSubstr("the limit is 255")));
}

}  // namespace parsing_test
}  // namespace
