// A chat in one file, which docs/tutorial.md builds up: small_chat [ADDRESS:PORT]

#include <cstdio>
#include <string>
#include <troupe/net.hpp>
#include <utility>

namespace net = troupe::net;

struct Said {
  std::string line;
};

class Room : public troupe::Actor<Room> {
 public:
  struct Subscribe {
    troupe::Recipient<Said> member;
  };

  explicit Room(std::string name) : name_(std::move(name)) {}

  troupe::Task<> on(Subscribe request) { co_await topic_.subscribe(request.member); }
  void on(const Said& said) { topic_.publish(Said{fmt::format("[{}] {}\n", name_, said.line)}); }

 private:
  std::string name_;
  troupe::Topic<Said> topic_;
};

using Rooms = troupe::Keyed<Room, std::string>;

class Client : public troupe::Actor<Client> {
 public:
  Client(net::Connection peer, Rooms rooms) : peer_(std::move(peer)), rooms_(std::move(rooms)) {
    peer_.write("Which room?\n");
    peer_.read(self(), net::Lines{});
  }

  troupe::Task<> on(net::Line line) {
    if (room_.empty()) {
      room_ = line.text();
      if (!room_.empty()) co_await rooms_[room_].ask(Room::Subscribe{self()});
    } else {
      co_await rooms_[room_].ask(Said{std::string{line.text()}});
    }
  }

  void on(const Said& said) { peer_.write(said.line); }
  void on(net::Closed) { self().stop(); }

 private:
  net::Connection peer_;
  Rooms rooms_;
  std::string room_;
};

troupe::Task<> app(std::string address) {
  const auto server = co_await net::serve<Client>(address, Rooms{});
  auto stop = troupe::shutdown_signal();
  fmt::print("listening on tcp://{}\n", server.address());
  std::fflush(stdout);
  co_await stop;
}

int main(int argc, char** argv) try {
  troupe::run([&] { return app(argc > 1 ? argv[1] : "127.0.0.1:7000"); });
} catch (const std::exception& error) {
  fmt::print(stderr, "small_chat: {}\n", error.what());
  return 1;
}
