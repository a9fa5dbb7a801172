// The loads on a plain echo server.
#include <thread>

#include "echo_load.hpp"

namespace bench::echo {
namespace {

struct TcpLink {
  explicit TcpLink(int connected) : socket(connected) {}
  void send(std::string_view bytes) const { send_all(socket, bytes); }
  std::string_view receive(std::span<char> buffer) const { return receive_some(socket, buffer); }

  int socket;
};

void run_idle(Arguments args) {
  say("started", Count{1});
  say("operations", Count{std::ssize(connect_clients<TcpLink>(args))});
  // The connections stay open while the harness reads the server's memory.
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

// Each client connects, has one message echoed, and leaves.
void run_churn(Arguments args) {
  const std::string text(2 * args["bytes"], 'x');
  std::vector<Client<TcpLink>> clients;
  TimedLoad load(args);
  for (bool has_time = true; has_time; clients.clear()) {
    for (Count left = args["connections"]; left > 0; --left) {
      const auto start = Clock::now();
      clients.emplace_back(args["port"], text).send(start);
    }
    for (auto& client : clients) {
      while (!client.receive()) {
      }
      close(client.socket());
      has_time = load.answered(client.sent(), Clock::now());
    }
  }
  load.finish(1);
}

const Workload churn{"churn", run_churn};
const Workload echo{"echo", run_echo<TcpLink>};
const Workload idle{"idle", run_idle};

}  // namespace
}  // namespace bench::echo
