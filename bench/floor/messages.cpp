// The least that delivering a message can cost: append a 32-byte record, check a generation in a
// table, call a handler through a pointer. No threads, timers, sockets, failures or limits.
#include <array>

#include "workload.hpp"

namespace bench::messages {
namespace {

struct Ref {
  std::uint32_t slot;
  std::uint32_t generation = 1;
};

struct Node {
  std::uint32_t generation = 1;
  Ref next;
  Count value = 0;
};

class Loop;

struct Record {
  void (*handler)(Loop&, Node&, const Record&);
  Ref target;
  Count first;
  Count second;
};

class Loop {
 public:
  explicit Loop(Count nodes) {
    for (Count i = 0; i < nodes; ++i) {
      nodes_.push_back({.next = {static_cast<std::uint32_t>((i + 1) % nodes)}, .value = i});
    }
  }

  void send(const Record& record) { records_[written_++ % records_.size()] = record; }

  // Runs until no message is left, and reports `result`.
  void run(const Record& first) {
    const Stopwatch stopwatch;
    send(first);
    for (std::size_t read = 0; read != written_; ++read) {
      const Record& record = records_[read % records_.size()];
      Node& node = nodes_[record.target.slot];
      if (node.generation == record.target.generation) record.handler(*this, node, record);
    }
    stopwatch.report(result);
  }

  static constexpr Count kCapacity = 1024;
  Count result = 0;

 private:
  std::vector<Node> nodes_;
  std::array<Record, kCapacity> records_{};
  std::size_t written_ = 0;
};

// A token carries the hops that are left, and the sum of the values that it has passed.
void pass_token(Loop& loop, Node& node, const Record& token) {
  if (token.first == 0) {
    loop.result = token.second;
  } else {
    loop.send({pass_token, node.next, token.first - 1, token.second + node.value});
  }
}

void consume(Loop& loop, Node&, const Record& item) { loop.result += item.first; }

// The order carries the count and the batch size.
void produce(Loop& loop, Node& node, const Record& order) {
  const Record again = order;
  const Count end = node.value + again.second;
  for (Count item = node.value; item < end; ++item) loop.send({consume, node.next, item, 0});
  node.value = end;
  if (end < again.first) loop.send(again);
}

void require_one_shard(Arguments args) {
  if (args["shards"] != 1) decline();
}

const Workload pingpong{"pingpong", [](Arguments args) {
                          require_one_shard(args);
                          Loop(2).run({pass_token, {0}, 2 * args["count"], 0});
                        }};

const Workload ring{
    "ring", [](Arguments args) { Loop(args["actors"]).run({pass_token, {0}, args["count"], 0}); }};

const Workload stream{"stream", [](Arguments args) {
                        require_one_shard(args);
                        if (args["batch"] >= Loop::kCapacity) fail("the batch is too large");
                        Loop(2).run({produce, {0}, args["count"], args["batch"]});
                      }};

}  // namespace
}  // namespace bench::messages
