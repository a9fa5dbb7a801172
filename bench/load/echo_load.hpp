// Load for an echo server. Each connection has one message in flight, and checks every byte.
#pragma once

#include "sockets.hpp"
#include "timed_load.hpp"

namespace bench::echo {

// `Link` carries bytes over a connected socket.
template <typename Link>
class Client {
 public:
  // Messages are windows onto `text`, a different one each time.
  Client(Count port, std::string_view text)
      : socket_(connect_to(port)), link_(socket_), text_(text) {}

  int socket() const { return socket_; }
  Clock::time_point sent() const { return sent_; }

  void send(Clock::time_point now) {
    sent_ = now;
    expected_ = text_.substr((socket_ + messages_++) % (text_.size() / 2), text_.size() / 2);
    link_.send(expected_);
  }

  // Says whether the whole message is back.
  bool receive() {
    static std::array<char, 65536> buffer;
    const std::string_view bytes = link_.receive(buffer);
    if (!expected_.starts_with(bytes)) fail("the echo differs from what was sent");
    expected_.remove_prefix(bytes.size());
    return expected_.empty();
  }

 private:
  int socket_;
  Link link_;
  std::string_view text_;
  std::string_view expected_;
  std::size_t messages_ = 0;
  Clock::time_point sent_;
};

// Each has had one message echoed, so the server has accepted it.
template <typename Link>
std::vector<Client<Link>> connect_clients(Arguments args) {
  static std::string text(2 * args["bytes"], ' ');
  Random random(1);
  for (char& byte : text) byte = static_cast<char>(random.below(256));

  std::vector<Client<Link>> clients;
  for (Count left = args["connections"]; left > 0; --left) {
    Client<Link>& client = clients.emplace_back(args["port"], text);
    client.send(Clock::now());
    while (!client.receive()) {
    }
  }
  return clients;
}

template <typename Link>
void run_echo(Arguments args) {
  std::vector<Client<Link>> clients = connect_clients<Link>(args);
  Poller poller;
  for (std::size_t i = 0; i < clients.size(); ++i) poller.add(clients[i].socket(), i);

  TimedLoad load(args);
  for (Client<Link>& client : clients) client.send(Clock::now());
  // Never sleeps, so that the time to wake this process is not charged to the server.
  std::size_t busy = clients.size();
  while (busy > 0) {
    poller.poll(0, [&](std::size_t index) {
      Client<Link>& client = clients[index];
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

}  // namespace bench::echo
