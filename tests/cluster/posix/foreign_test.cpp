#include "../sample_types.hpp"
#include "cluster_aids.hpp"

namespace {
namespace foreign_test {

using namespace cluster_aids;
using OtherLanguages = ClusterTest;
using sample::Everything;

class Mirror : public troupe::Actor<Mirror> {
 public:
  Everything on(Everything everything) { return everything; }
};

// The other half of this test is peer.cjs. `./run test` installs what that needs.
TEST_F(OtherLanguages, NodesOwnClientSpeaksTheDocumentedFormatAndBadInputHarmsNoActor) {
  const std::string modules = std::getenv("HOME") + std::string{"/.cache/troupe/node/node_modules"};
  if (!std::filesystem::exists(modules)) GTEST_SKIP() << modules << " is missing";
  troupe::Runtime runtime{{.shards = 2}};
  const Node node = runtime.block_on([&]() -> Task<Node> {
    const Node made = co_await connect();
    const Notes notes{made, "my notes"};
    co_await notes.expose(troupe::spawn<Notebook>());
    const cluster::Remote<Everything(Everything)> mirror{made, "mirror"};
    co_await mirror.expose(troupe::spawn<Mirror>());
    co_return made;
  });

  const std::string peer_script = TROUPE_TESTS "/cluster/node/peer.cjs";
  aids::Program peer{{"env", "NODE_PATH=" + modules, "node", peer_script, server.url()}};
  std::string output;
  while (const auto line = peer.output.next()) {
    output += *line + "\n";
    if (line == "serving") break;
  }
  ASSERT_THAT(output, testing::EndsWith("serving\n"));
  EXPECT_EQ(node.counters().rejected, 7U);

  runtime.block_on([&]() -> Task<> {
    const cluster::Remote<Everything(Everything), Note> script{node, "script"};
    auto echo = script.ask(sample::example(), patience);
    auto refusal = script.ask(Note{}, patience);
    EXPECT_EQ(co_await echo, sample::example());
    EXPECT_EQ(co_await error_from<troupe::Refused>(std::move(refusal)), "no Note here");
  });
}

}  // namespace foreign_test
}  // namespace
