#pragma once

#include "posix/nats_server.hpp"
#include "runtime_aids.hpp"
#include "troupe/cluster.hpp"

namespace cluster_aids {

namespace cluster = troupe::cluster;
using namespace std::chrono_literals;
using aids::error_from;
using aids::patience;
using cluster::Node;
using testing::ElementsAre;
using testing::HasSubstr;
using troupe::Task;

struct Note {
  int n = 0;
  std::string text{};
};
TROUPE_MESSAGE(Note, n, text);

/// Answered with the numbers noted, once there are this many.
struct Recall {
  std::size_t count = 0;
};
TROUPE_MESSAGE(Recall, count);

enum class Manner : std::uint8_t { refuse, fail, never_answer, drop_reply };
struct Misbehave {
  Manner how = Manner::refuse;
};
TROUPE_MESSAGE(Misbehave, how);

class Notebook : public troupe::Actor<Notebook> {
 public:
  void on(const Note& note) {
    numbers_.push_back(note.n);
    answer_if_ready();
  }

  void on(Recall recall, troupe::Reply<std::vector<int>> reply) {
    wanted_ = recall.count;
    recall_ = std::move(reply);
    answer_if_ready();
  }

  void on(Misbehave request, troupe::Reply<> reply) {
    if (request.how == Manner::refuse) throw troupe::Refused("not today");
    if (request.how == Manner::fail) throw std::runtime_error("broken");
    if (request.how == Manner::never_answer) unanswered_ = std::move(reply);
  }

 private:
  void answer_if_ready() {
    if (recall_ && numbers_.size() >= wanted_) recall_.send(numbers_);
  }

  std::vector<int> numbers_;
  std::size_t wanted_ = 0;
  troupe::Reply<std::vector<int>> recall_;
  troupe::Reply<> unanswered_;
};

using Notes = cluster::Remote<Note, std::vector<int>(Recall), Misbehave>;

inline std::vector<int> numbers_below(int end) {
  std::vector<int> numbers;
  numbers.reserve(static_cast<std::size_t>(end));
  for (int n = 0; n < end; ++n) numbers.push_back(n);
  return numbers;
}

/// For state that announces no change, such as counters.
template <class Condition>
Task<> until(Condition condition) {
  const troupe::Instant deadline = troupe::now() + patience;
  while (!condition()) {
    if (troupe::now() > deadline) throw std::runtime_error("the condition never held");
    co_await troupe::sleep(2ms);
  }
}

/// Each test has a server of its own. Nodes that share a runtime still meet only through it.
class ClusterTest : public testing::Test {
 protected:
  [[nodiscard]] Task<Node> connect() const { return Node::connect(options); }

  template <class App>
  static void run(App app) {
    troupe::run({.shards = 2, .shutdown_timeout = patience}, app);
  }

  aids::CapturedLog log;
  aids::NatsServer server;
  cluster::Options options{.url = server.url(), .lease_time = patience, .server_timeout = 30s};
};

}  // namespace cluster_aids
