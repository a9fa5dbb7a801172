#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "load/histogram.hpp"
#include "troupe/net.hpp"

namespace chat::load {

struct Plan {
  troupe::net::Address address = "127.0.0.1:7000";
  troupe::net::ConnectOptions connect{};
  std::string password{};
  /// Client N joins the room with this prefix and the number N % rooms.
  std::string room_prefix{};
  unsigned clients = 100;
  unsigned rooms = 10;
  /// Messages a second from all clients together. With 0, each speaks again on hearing itself.
  unsigned rate = 1000;
  std::size_t text_bytes = 64;
};

struct Score {
  std::uint64_t connected = 0;
  std::uint64_t sent = 0;
  std::uint64_t expected = 0;  ///< deliveries, for what was sent
  std::uint64_t delivered = 0;
  std::uint64_t misordered = 0;  ///< not the next message of their sender
  std::uint64_t errors = 0;
  std::string first_error;
  troupe::Instant last_delivery{};
  Histogram latency;

  void merge(const Score& other);
};

/// For each room, a digest of the order in which each client heard it. There should be just one.
using Orders = std::map<unsigned, std::set<std::uint64_t>>;

/// The clients of one shard. It is one actor with a task for each connection, so that they can all
/// add to one score.
class Crew : public troupe::Actor<Crew> {
 public:
  struct Connect {};
  struct Speak {};
  struct Tick {};
  struct Hush {};
  struct GetScore {};
  struct GetOrders {};

  explicit Crew(Plan plan);

  void on(Connect);
  void on(Speak);
  void on(Tick);
  void on(Hush);
  Score on(GetScore) const { return score_; }
  Orders on(GetOrders) const;

 private:
  struct Client {
    unsigned number = 0;
    troupe::net::Connection peer{};
    std::uint32_t sent = 0;
    std::vector<std::uint32_t> heard_from{};  // by the sender's place in the room
    std::uint64_t order = 0;
  };

  troupe::Task<> connect_the_next();
  troupe::Task<> join(Client& client);
  troupe::Task<> listen(Client& client);
  void hear(Client& client, std::string_view line, troupe::Instant now);
  void say(Client& client);
  void note_error(std::string_view error);
  unsigned room_size(const Client& client) const;

  Plan plan_;
  std::vector<Client> clients_;
  std::size_t next_to_connect_ = 0;
  bool is_speaking_ = false;
  troupe::Instant began_{};
  troupe::Timer ticks_;
  Score score_;
};

}  // namespace chat::load
