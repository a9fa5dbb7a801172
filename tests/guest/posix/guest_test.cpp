// Troupe inside a process that forks, exits, closes its standard streams or loads plugins.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "posix/program.hpp"

namespace {
namespace guest {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Its output, and then its exit code, which is -1 after a signal.
std::vector<std::string> outcome_of(std::vector<std::string> words) {
  aids::Program program{std::move(words)};
  std::vector<std::string> lines;
  while (auto line = program.output.next()) lines.push_back(std::move(*line));
  lines.push_back("exit " + std::to_string(program.wait()));
  return lines;
}

std::vector<std::string> play(const char* scene) { return outcome_of({GUEST_HOST, scene}); }

auto says_forked(const char* what) { return AllOf(HasSubstr(what), HasSubstr("after fork()")); }

TEST(ForkedChildren, KeepTheirSignalsToThemselves) {
  EXPECT_THAT(play("signal a child"), ElementsAre("child signal 15", "exit 0"));
}

TEST(ForkedChildren, AreToldThatTheRuntimeIsNotTheirs) {
  EXPECT_THAT(play("use the runtime in a child"),
              ElementsAre(says_forked("block_on()"), says_forked("shutdown()"),
                          says_forked("cannot deliver"), "child exit 5",
                          "the parent's runtime works", "exit 0"));
}

#ifndef GUEST_UNDER_TSAN  // it allows no new thread in the child of a process that has several
TEST(ForkedChildren, CanMakeARuntimeOfTheirOwn) {
  EXPECT_THAT(play("make a runtime in a child"), ElementsAre("child exit 6", "exit 0"));
}
#endif

TEST(ForkedChildren, ThatReturnFromAHandlerOrAJobDoNoneOfTheirParentsWork) {
  EXPECT_THAT(play("return from a child"),
              ElementsAre(says_forked("spawn()"), says_forked("returned to Troupe"), "child exit 1",
                          "handled once", HasSubstr("not a shard"),
                          says_forked("returned to Troupe"), "child exit 1", "exit 0"));
}

TEST(Exit, FromAHandlerOrAJobGivesItsStatusAndNoHandlerSeesStaticsGo) {
  EXPECT_THAT(play("exit from a handler"), ElementsAre("exit 3"));
  EXPECT_THAT(play("exit from a job"), ElementsAre("exit 3"));
}

TEST(TheLog, NeverReachesASocket) {
  EXPECT_THAT(play("close the standard streams"), ElementsAre("exit 0"));
  EXPECT_THAT(play("close standard error later"), ElementsAre("exit 0"));
}

TEST(TheLog, RaisesNoSignalWhenItsReaderHasGone) {
  EXPECT_THAT(play("log to nobody"), ElementsAre("survived", "exit -1"));
}

TEST(Plugins, ShareTheRuntimeOfTheirHostEvenWithHiddenVisibility) {
  EXPECT_THAT(outcome_of({GUEST_PLUGIN_HOST, GUEST_PLUGIN}),
              ElementsAre("the host's log: from the plugin", "sent: 1", "named by the host: 1",
                          "timed out", "named by the plugin: 0", "received: hello",
                          HasSubstr("belongs to a Local, not to a Local"), "exit 0"));
}

TEST(Plugins, RunARuntimeInAHostThatKnowsNothingOfTroupe) {
  EXPECT_THAT(outcome_of({GUEST_PLAIN_HOST, GUEST_PLUGIN}), ElementsAre("exit 7"));
}

}  // namespace guest
}  // namespace
