#include <random>

#include "cluster_aids.hpp"
#include "troupe/observe.hpp"

namespace {
namespace remote_test {

using namespace cluster_aids;
using RemoteActors = ClusterTest;

// Suspends in a handler until the actor that it was given stops.
class Dozer : public troupe::Actor<Dozer> {
 public:
  explicit Dozer(troupe::Ref<Notebook> alarm) : alarm_(alarm) {}
  Task<> on(troupe::Started) { co_await alarm_.stopped(); }
  void on(const Note& note) { numbers_.push_back(note.n); }
  std::vector<int> on(Recall) { return numbers_; }

 private:
  troupe::Ref<Notebook> alarm_;
  std::vector<int> numbers_;
};

TEST_F(RemoteActors, SendsAndAsksFromOneSenderArriveInOrder) {
  run([&]() -> Task<> {
    const Notes there{co_await connect(), "notes"};
    co_await there.expose(troupe::spawn_on<Notebook>(1));
    const Node node = co_await connect();
    const Notes notes{node, "notes"};
    std::vector<troupe::Future<>> asks;
    for (int n = 0; n < 5000; ++n) {
      if (n % 7 == 0) asks.push_back(notes.ask(Note{n}, patience));
      if (n % 7 == 1) co_await notes.push(Note{n});
      if (n % 7 > 1) notes.send(Note{n});
    }
    EXPECT_EQ(co_await notes.ask(Recall{}, patience), numbers_below(5000));
    for (auto& ask : asks) co_await ask;
    co_await node.flush();
    EXPECT_EQ(node.counters().sent, 5001U);
    EXPECT_GE((co_await troupe::metrics()).total("troupe_cluster_sent_total"), 5001);
  });
}

TEST_F(RemoteActors, SendsAndPublicationsKeepTheirOrderAmongTrafficForOthers) {
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const std::array remotes{Notes{node, "one"}, Notes{node, "two"}};
    const cluster::Topic<Note> topic{node, "both"};
    for (const Notes& remote : remotes) {
      const auto notebook = troupe::spawn<Notebook>();
      co_await remote.expose(notebook);
      co_await topic.subscribe(notebook);
    }
    std::mt19937 random{5};
    std::array<std::vector<int>, 2> expected;
    std::vector<troupe::Future<>> asks;
    for (int n = 0; n < 600; ++n) {
      const Note note{n, std::string(random() % 2000, 'x')};
      const std::size_t to = random() % 2;
      expected[to].push_back(n);
      if (const auto how = random() % 30; how == 0) {
        topic.publish(note);
        expected[1 - to].push_back(n);
      } else if (how < 10) {
        asks.push_back(remotes[to].ask(note, patience));
      } else {
        remotes[to].send(note);
      }
    }
    for (auto& ask : asks) co_await ask;
    for (const std::size_t to : {0, 1}) {
      EXPECT_EQ(co_await remotes[to].ask(Recall{}, patience), expected[to]);
    }
  });
}

TEST_F(RemoteActors, EveryAskEndsInAWayThatSaysWhatHappened) {
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const Notes notes{node, "notes"};
    const auto ask = [&](Manner how) { return notes.ask(Misbehave{how}, patience); };
    EXPECT_THAT(co_await error_from<cluster::NobodyThere>(ask(Manner::refuse)),
                HasSubstr("nobody"));

    const auto notebook = troupe::spawn<Notebook>();
    co_await Notes{co_await connect(), "notes"}.expose(notebook);
    EXPECT_EQ(co_await error_from<troupe::Refused>(ask(Manner::refuse)), "not today");
    EXPECT_THAT(co_await error_from<troupe::ActorGone>(ask(Manner::drop_reply)),
                HasSubstr("Reply"));
    EXPECT_THAT(co_await error_from<troupe::Timeout>(ask(Manner::never_answer).within(20ms)),
                HasSubstr("a remote actor to answer Misbehave"));
    const cluster::Remote<bool(Recall)> mistaken{node, "notes"};
    EXPECT_THAT(co_await error_from<cluster::RemoteError>(mistaken.ask(Recall{}, patience)),
                HasSubstr("expected a boolean, not an array"));
    EXPECT_EQ(co_await error_from<cluster::RemoteError>(ask(Manner::fail)), "broken");
  });
}

TEST_F(RemoteActors, WhatReachesNobodyIsCountedAndLogged) {
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const Node other = co_await connect();
    for (int n = 0; n < 3; ++n) Notes{node, "notes"}.send(Note{n});
    co_await until([&] { return node.counters().undeliverable == 3; });

    const cluster::Remote<Recall> narrower{other, "notes"};
    co_await narrower.expose(troupe::spawn<Notebook>());
    Notes{node, "notes"}.send(Note{});
    co_await until([&] { return node.counters().undeliverable == 4; });
    EXPECT_EQ(other.counters().rejected, 1U);
  });
  EXPECT_THAT(log.lines(), testing::Contains(HasSubstr("nobody has the name")));
}

TEST_F(RemoteActors, ANameIsOneActorsUntilThatEndsOrWithdraws) {
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const Notes notes{node, "notes"};
    const auto first = troupe::spawn<Notebook>();
    const auto second = troupe::spawn<Notebook>();
    co_await notes.expose(first);
    EXPECT_THAT(co_await error_from<cluster::NameTaken>(notes.expose(second)), HasSubstr("notes"));
    first.stop();
    co_await first.stopped();
    co_await notes.expose(second);
    co_await notes.ask(Note{5}, patience);
    EXPECT_THAT(co_await second.ask(Recall{}), ElementsAre(5));
    notes.withdraw(second);
    co_await troupe::yield();
    EXPECT_THAT(co_await error_from<cluster::NobodyThere>(notes.ask(Note{})), HasSubstr("nobody"));
  });
}

TEST_F(RemoteActors, NamesAreNeverSubjectSyntax) {
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const std::vector<std::string> names{"a.b", "a.*", ">", "a=2Eb", "a b\r\nPUB x 0", "A.B", "é"};
    for (const auto& name : names) co_await Notes{node, name}.expose(troupe::spawn<Notebook>());
    for (int n = 0; const auto& name : names) Notes{node, name}.send(Note{n++});
    for (int n = 0; const auto& name : names) {
      const Notes notes{node, name};
      EXPECT_THAT(co_await notes.ask(Recall{}, patience), ElementsAre(n++));
    }
    EXPECT_THROW(Notes(node, ""), cluster::BadName);
    EXPECT_THROW(Notes(node, std::string(256, 'x')), cluster::BadName);

    options.cluster = "another";
    const Notes elsewhere{co_await connect(), "a.b"};
    EXPECT_THAT(co_await error_from<cluster::NobodyThere>(elsewhere.ask(Note{})),
                HasSubstr("nobody"));
  });
}

TEST_F(RemoteActors, TheLargestMessageCrossesAndALargerOneThrows) {
  run([&]() -> Task<> {
    const Notes notes{co_await connect(), std::string(255, '.')};
    co_await notes.expose(troupe::spawn<Notebook>());
    notes.send(Note{1});
    notes.send(Note{2, std::string(cluster::wire::max_frame_bytes - 22, 'x')});
    EXPECT_THROW(notes.send(Note{3, std::string(1 << 20, 'x')}), troupe::LimitReached);
    EXPECT_THAT(co_await notes.ask(Recall{}, patience), ElementsAre(1, 2));
  });
}

TEST_F(RemoteActors, AFloodCannotFailASlowActorAndWhatIsDroppedIsCounted) {
  options.receive_buffer_bytes = 64 << 10;
  troupe::run({.shards = 1, .mailbox_limit = 20'000}, [&]() -> Task<> {
    const Node node = co_await connect();
    const cluster::Remote<Note, std::vector<int>(Recall)> slow{node, "slow"};
    const auto alarm = troupe::spawn<Notebook>();
    const auto dozer = troupe::spawn<Dozer>(alarm);
    co_await slow.expose(dozer);
    for (int n = 0; n < 40'000; ++n) {
      slow.send(Note{n});
      if (n % 1000 == 0) co_await node.flush();
    }
    co_await until([&] { return node.counters().dropped > 0; });
    alarm.stop();
    const std::vector<int> got = co_await dozer.ask(Recall{}, patience);
    EXPECT_GT(got.size(), 1000U);
    EXPECT_TRUE(std::is_sorted(got.begin(), got.end()));
  });
}

TEST_F(RemoteActors, ATopicReachesEachSubscriberOnEachNodeOnce) {
  run([&]() -> Task<> {
    const cluster::Topic<Note> here{co_await connect(), "news"};
    const cluster::Topic<Note> there{co_await connect(), "news"};
    const std::array readers{troupe::spawn<Notebook>(), troupe::spawn<Notebook>(),
                             troupe::spawn_on<Notebook>(1), troupe::spawn<Notebook>()};
    co_await here.subscribe(readers[0]);
    for (const std::size_t index : {1, 1, 2, 3}) co_await there.subscribe(readers[index]);
    there.unsubscribe(readers[3]);
    for (int n = 0; n < 100; ++n) here.publish(Note{n});
    for (const std::size_t index : {0, 1, 2}) {
      EXPECT_EQ(co_await readers[index].ask(Recall{100}, patience), numbers_below(100));
    }
    EXPECT_THAT(co_await readers[3].ask(Recall{}), ElementsAre());
  });
}

TEST_F(RemoteActors, AGroupSharesItsWorkAndDoesEachPieceOnce) {
  run([&]() -> Task<> {
    const std::array workers{troupe::spawn<Notebook>(), troupe::spawn_on<Notebook>(1)};
    for (const auto worker : workers) {
      const cluster::Group<Note> group{co_await connect(), "work"};
      co_await group.join(worker);
    }
    const cluster::Group<Note> group{co_await connect(), "work"};
    std::vector<troupe::Future<>> asks;
    for (const int n : numbers_below(200)) asks.push_back(group.ask(Note{n}, patience));
    for (auto& ask : asks) co_await ask;
    std::vector<int> done;
    for (const auto worker : workers) {
      const std::vector<int> share = co_await worker.ask(Recall{});
      EXPECT_GT(share.size(), 20U);
      done.insert(done.end(), share.begin(), share.end());
    }
    std::sort(done.begin(), done.end());
    EXPECT_EQ(done, numbers_below(200));
  });
}

TEST_F(RemoteActors, WhatIsSentJustBeforeTheEndArrives) {
  troupe::Runtime lasting{{.shards = 1}};
  const auto notebook = lasting.block_on([&]() -> Task<troupe::Ref<Notebook>> {
    const auto actor = troupe::spawn<Notebook>();
    const Notes notes{co_await connect(), "notes"};
    co_await notes.expose(actor);
    co_return actor;
  });
  std::optional<Notes> stale;
  run([&]() -> Task<> {
    stale.emplace(co_await connect(), "notes");
    stale->send(Note{9});
  });
  lasting.block_on([&]() -> Task<> {
    EXPECT_THAT(co_await notebook.ask(Recall{1}, patience), ElementsAre(9));
    EXPECT_THROW(stale->send(Note{}), troupe::Misuse);
  });
}

}  // namespace remote_test
}  // namespace
