#include <random>

#include "runtime_aids.hpp"
#include "sample_types.hpp"

namespace {
namespace wire_test {

namespace wire = troupe::cluster::wire;
using sample::Everything;
using sample::Tree;
using testing::HasSubstr;
using testing::ThrowsMessage;
using troupe::cluster::Unreadable;

namespace before {
struct Order {
  std::string item;
  int count = 1;
};
TROUPE_MESSAGE(Order, item, count);
}  // namespace before

namespace after {
struct Order {
  std::vector<std::string> notes{"none"};
  std::int64_t count = 1;
};
TROUPE_MESSAGE(Order, notes, count);
}  // namespace after

std::string from_hex(std::string_view hex) {
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += hex[at] == ' ' ? 1 : 2) {
    if (hex[at] == ' ') continue;
    bytes += static_cast<char>(std::stoi(std::string{hex.substr(at, 2)}, nullptr, 16));
  }
  return bytes;
}

auto is_refused_with(const char* why) { return ThrowsMessage<Unreadable>(HasSubstr(why)); }

auto reading_order(std::string bytes) {
  return [bytes] { wire::decode<before::Order>(bytes); };
}

const std::string order_head = from_hex("94 01 a5") + "Order";

// Version 1 as it was first written. If this test has to change, so does the version.
TEST(Wire, RecordedVersionOneMessagesAreStillReadAndWritten) {
  const std::string recorded = from_hex(
      "94 01 aa45766572797468696e67 8f a4666c6167c3 a5736d616c6cd080"
      "a56c61726765d3ffffff0000000000 a76e61747572616ccd012c a47265616ccb3fe0000000000000"
      "a6636f6c6f757201 a474657874a2c3a9 a56279746573c40201ff a56d61796265c0 a46c69737492c3c2"
      "a3736574920102 a36d617081a16b03 a66c656e677468cd05dc a464617465ce6553f100"
      "a474726565 81a86272616e6368657391 81a86272616e6368657390 00");
  EXPECT_EQ(wire::decode<Everything>(recorded), sample::example());
  EXPECT_EQ(wire::encode(sample::example()), recorded);

  const std::string replies = from_hex("9401a26f6b2a07 9401a772656675736564a26e6f08");
  std::string written;
  wire::write_frame(written, "ok", wire::Body::of(42), 7);
  wire::write_frame(written, "refused", wire::Body::of(std::string{"no"}), 8);
  EXPECT_EQ(written, replies);
  std::string_view rest = replies;
  wire::Parser parser;
  EXPECT_EQ(wire::read<int>(*parser.take(rest).body), 42);
  EXPECT_EQ(parser.take(rest).id, 8U);
  EXPECT_EQ(rest, "");
}

TEST(Wire, AddedAndMissingFieldsSurviveAnUpgradeBothWays) {
  const auto newer = wire::decode<after::Order>(wire::encode(before::Order{"tea", 3}));
  EXPECT_THAT(newer.notes, testing::ElementsAre("none"));
  EXPECT_EQ(newer.count, 3);
  const auto older = wire::decode<before::Order>(wire::encode(after::Order{{"hot"}, 4}));
  EXPECT_EQ(older.item, "");
  EXPECT_EQ(older.count, 4);
}

TEST(Wire, AValueThatDoesNotFitIsRefusedAndItsFieldNamed) {
  EXPECT_THAT(reading_order(wire::encode(after::Order{{}, std::int64_t{1} << 31})),
              is_refused_with("count: expected an integer from -2147483648 to 2147483647"));
  const std::string count = order_head + from_hex("81 a5636f756e74");
  EXPECT_THAT(reading_order(count + from_hex("cfffffffffffffffff 00")), is_refused_with("from"));
  EXPECT_THAT(reading_order(count + from_hex("a131 00")), is_refused_with("not a string"));
  EXPECT_THAT(reading_order(count + from_hex("ca3fc00000 00")), is_refused_with("not a float"));
  EXPECT_EQ(wire::decode<before::Order>(count + from_hex("ca40000000 00")).count, 2);
  EXPECT_EQ(wire::decode<before::Order>(count + from_hex("c0 00")).count, 1);
}

TEST(Wire, MalformedOversizedAndDeepInputIsRefused) {
  EXPECT_THAT(reading_order(""), is_refused_with("not whole MessagePack"));
  EXPECT_THAT(reading_order(order_head + from_hex("dfffffffff")), is_refused_with("not whole"));
  EXPECT_THAT(reading_order(from_hex("80")), is_refused_with("not an array"));
  EXPECT_THAT(reading_order(from_hex("9402a0c000")), is_refused_with("version 2"));
  EXPECT_THAT(reading_order(wire::encode(Tree{})), is_refused_with("type 'Tree'"));
  EXPECT_THAT(reading_order(order_head + std::string(100'000, '\x91')), is_refused_with("32 deep"));
  EXPECT_THAT(reading_order(order_head + from_hex("db00100000") + std::string(1 << 20, 'x') + '\0'),
              is_refused_with("over 1048320 bytes"));
}

TEST(Wire, WhatCouldNotBeReadIsNotWritten) {
  Tree tree;
  for (int level = 0; level < 14; ++level) tree = Tree{{tree}};
  EXPECT_EQ(wire::decode<Tree>(wire::encode(tree)), tree);
  EXPECT_THROW(wire::encode(Tree{{tree}}), troupe::LimitReached);
  EXPECT_THROW(wire::encode(before::Order{std::string(1 << 20, 'x')}), troupe::LimitReached);
}

TEST(Wire, RandomMessagesRoundTripAndEveryTruncationIsRefused) {
  std::mt19937_64 random{1};
  for (int round = 0; round < 100; ++round) {
    Everything message = sample::example();
    message.large = static_cast<std::int64_t>(random()) >> (random() % 64);
    message.natural = random() >> (random() % 64);
    message.real = static_cast<double>(message.large) / 3;
    message.text.assign(random() % 300, static_cast<char>(random()));
    message.maybe = static_cast<int>(random());
    message.list.resize(random() % 40);
    const std::string bytes = wire::encode(message);
    ASSERT_EQ(wire::decode<Everything>(bytes), message);
    ASSERT_THROW(wire::decode<Everything>(bytes.substr(0, random() % bytes.size())), Unreadable);
  }
}

}  // namespace wire_test
}  // namespace
