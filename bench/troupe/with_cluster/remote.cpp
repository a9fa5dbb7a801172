#include <troupe/cluster.hpp>

#include "posix/nats_server.hpp"
#include "stage.hpp"

namespace bench::remote {
namespace {

namespace cluster = troupe::cluster;

constexpr Count kWindow = 20'000;

struct Add {
  Count n = 0;
};
TROUPE_MESSAGE(Add, n);

struct Total {};
TROUPE_MESSAGE(Total);

struct Next {
  Count n = 0;
};
TROUPE_MESSAGE(Next, n);

class Adder : public troupe::Actor<Adder> {
 public:
  void on(Add add) { total_ += add.n; }
  Count on(Total) const { return total_; }
  Count on(Next next) const { return next.n + 1; }

 private:
  Count total_ = 0;
};

using RemoteAdder = cluster::Remote<Add, Count(Total), Count(Next)>;
using GroupOfAdders = cluster::Group<Add, Count(Total)>;

// Two nodes, so that everything goes through the server. The result is the asking node's.
template <class Remote>
troupe::Task<std::vector<Remote>> adders_behind(std::string url, Count count) {
  const cluster::Node near = co_await cluster::Node::connect({.url = url});
  const cluster::Node far = co_await cluster::Node::connect({.url = url});
  std::vector<Remote> adders;
  for (Count index = 0; index < count; ++index) {
    const Remote there{far, std::to_string(index)};
    if constexpr (std::is_same_v<Remote, GroupOfAdders>) {
      co_await there.join(troupe::spawn<Adder>());
    } else {
      co_await there.expose(troupe::spawn<Adder>());
    }
    adders.emplace_back(near, there.name());
  }
  co_return adders;
}

// It outlives the runtime, so that the nodes end with their server still there.
const aids::NatsServer& server() {
  static const aids::NatsServer running{{}};
  return running;
}

template <class Remote>
troupe::Task<> send_to(Arguments args) {
  const auto adders = co_await adders_behind<Remote>(server().url(), args["receivers"]);
  const Count count = args["count"];
  const Stopwatch stopwatch;
  Count total = 0;
  for (Count n = 0; n < count;) {
    for (const Count end = n + kWindow; n < end; ++n) adders[n % adders.size()].send(Add{n});
    total = 0;
    for (const Remote& adder : adders) total += co_await adder.ask(Total{});
  }
  stopwatch.report(total);
}

troupe::Task<> send(Arguments args) {
  return args["grouped"] != 0 ? send_to<GroupOfAdders>(args) : send_to<RemoteAdder>(args);
}

troupe::Task<> ask(Arguments args) {
  const RemoteAdder adder = (co_await adders_behind<RemoteAdder>(server().url(), 1)).front();
  const Count count = args["count"];
  std::vector<troupe::Future<Count>> answers(args["in_flight"]);
  const Stopwatch stopwatch;
  Count sum = 0;
  for (Count n = 0; n < count;) {
    for (auto& answer : answers) answer = adder.ask(Next{n++});
    for (auto& answer : answers) sum += co_await answer;
  }
  stopwatch.report(sum);
}

const Workload send_workload{"remote_send", in_service<send>};
const Workload ask_workload{"remote_ask", in_service<ask>};

}  // namespace
}  // namespace bench::remote
