// Load for an echo server. Each connection has one message in flight, and checks every byte.
#include <thread>

#include "sockets.hpp"
#include "timed_load.hpp"

namespace bench::echo {
namespace {

class Client {
 public:
  // Messages are windows onto `text`, a different one each time.
  Client(Count port, std::string_view text) : socket_(connect_to(port)), text_(text) {}

  int socket() const { return socket_; }
  Clock::time_point sent() const { return sent_; }

  void send(Clock::time_point now) {
    sent_ = now;
    expected_ = text_.substr((socket_ + messages_++) % (text_.size() / 2), text_.size() / 2);
    send_all(socket_, expected_);
  }

  // Says whether the whole message is back.
  bool receive() {
    static std::array<char, 65536> buffer;
    const std::string_view bytes = receive_some(socket_, buffer);
    if (!expected_.starts_with(bytes)) fail("the echo differs from what was sent");
    expected_.remove_prefix(bytes.size());
    return expected_.empty();
  }

 private:
  int socket_;
  std::string_view text_;
  std::string_view expected_;
  std::size_t messages_ = 0;
  Clock::time_point sent_;
};

// Each has had one message echoed, so the server has accepted it.
std::vector<Client> connect_clients(Arguments args) {
  static std::string text(2 * args["bytes"], ' ');
  Random random(1);
  for (char& byte : text) byte = static_cast<char>(random.below(256));

  std::vector<Client> clients;
  for (Count left = args["connections"]; left > 0; --left) {
    Client& client = clients.emplace_back(args["port"], text);
    client.send(Clock::now());
    while (!client.receive()) {
    }
  }
  return clients;
}

void run_echo(Arguments args) {
  std::vector<Client> clients = connect_clients(args);
  Poller poller;
  for (std::size_t i = 0; i < clients.size(); ++i) poller.add(clients[i].socket(), i);

  TimedLoad load(args);
  for (Client& client : clients) client.send(Clock::now());
  // Never sleeps, so that the time to wake this process is not charged to the server.
  for (std::size_t busy = clients.size(); busy > 0;) {
    poller.poll(0, [&](std::size_t index) {
      Client& client = clients[index];
      if (!client.receive()) return;
      const auto now = Clock::now();
      if (load.answered(client.sent(), now)) {
        client.send(now);
      } else {
        --busy;
      }
    });
  }
  load.finish(1);
}

void run_idle(Arguments args) {
  say("started", Count{1});
  say("operations", Count{std::ssize(connect_clients(args))});
  // The connections stay open while the harness reads the server's memory.
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

// Each client connects, has one message echoed, and leaves.
void run_churn(Arguments args) {
  const std::string text(2 * args["bytes"], 'x');
  std::vector<Client> clients;
  TimedLoad load(args);
  for (bool has_time = true; has_time; clients.clear()) {
    for (Count left = args["connections"]; left > 0; --left) {
      const auto start = Clock::now();
      clients.emplace_back(args["port"], text).send(start);
    }
    for (Client& client : clients) {
      while (!client.receive()) {
      }
      close(client.socket());
      has_time = load.answered(client.sent(), Clock::now());
    }
  }
  load.finish(1);
}

const Workload churn{"churn", run_churn};
const Workload echo{"echo", run_echo};
const Workload idle{"idle", run_idle};

}  // namespace
}  // namespace bench::echo
