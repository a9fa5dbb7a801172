#include "load/crew.hpp"

#include <charconv>
#include <optional>
#include <utility>

namespace chat::load {
namespace {

namespace net = troupe::net;
using namespace std::chrono_literals;

/// A framer that gives all the whole lines that have arrived at once.
struct WholeLines {
  std::optional<net::Data> next(net::Input& input) const {
    const std::size_t last = input.view().rfind('\n');
    if (last == std::string_view::npos) return {};
    return net::Data{input.take(last + 1)};
  }
};

/// Removes a hexadecimal number and the space after it.
std::uint64_t take_number(std::string_view& text) {
  std::uint64_t number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number, 16).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
  return number;
}

}  // namespace

void Score::merge(const Score& other) {
  connected += other.connected;
  sent += other.sent;
  expected += other.expected;
  delivered += other.delivered;
  misordered += other.misordered;
  errors += other.errors;
  if (first_error.empty()) first_error = other.first_error;
  last_delivery = std::max(last_delivery, other.last_delivery);
  latency.merge(other.latency);
}

Crew::Crew(Plan plan) : plan_(std::move(plan)) {
  for (unsigned n = troupe::this_shard(); n < plan_.clients; n += troupe::shard_count()) {
    clients_.push_back({.number = n});
    clients_.back().heard_from.resize(room_size(clients_.back()));
  }
}

void Crew::on(Connect) {
  constexpr int at_a_time = 16;
  for (int i = 0; i < at_a_time; ++i) start(connect_the_next());
}

troupe::Task<> Crew::connect_the_next() {
  while (next_to_connect_ < clients_.size() && score_.errors == 0) {
    Client& client = clients_[next_to_connect_++];
    try {
      co_await troupe::timeout_after(30s, join(client));
      ++score_.connected;
      start(listen(client));
    } catch (const std::exception& error) {
      note_error(error.what());
    }
  }
}

troupe::Task<> Crew::join(Client& client) {
  client.peer = co_await net::connect(plan_.address, plan_.connect);
  if (!plan_.password.empty()) client.peer.write(fmt::format("/password {}\n", plan_.password));
  client.peer.write(fmt::format("/join {}{}\n", plan_.room_prefix, client.number % plan_.rooms));
  net::Lines lines;
  while (const auto next = co_await client.peer.receive(lines)) {
    const std::string_view line = std::get<net::Line>(*next).text();
    if (line.starts_with("* joined")) co_return;
    if (line.starts_with("! ")) throw troupe::Refused(std::string{line.substr(2)});
  }
  throw troupe::Refused("the server closed a connection");
}

troupe::Task<> Crew::listen(Client& client) {
  WholeLines framer;
  try {
    while (const auto data = co_await client.peer.receive(framer)) {
      const troupe::Instant now = troupe::now();
      for (std::string_view rest = data->text(); !rest.empty();) {
        const std::size_t end = rest.find('\n');
        hear(client, rest.substr(0, end), now);
        rest.remove_prefix(end + 1);
      }
    }
    note_error("the server closed a connection");
  } catch (const std::system_error& error) {
    note_error(error.what());
  }
}

void Crew::hear(Client& client, std::string_view line, troupe::Instant now) {
  if (line.starts_with("* ")) return;
  if (!line.starts_with('[')) return note_error(line);
  std::string_view text = line.substr(line.find(':') + 2);
  const std::uint64_t sender = take_number(text);
  const std::uint64_t count = take_number(text);
  const troupe::Instant sent_at{troupe::Duration{take_number(text)}};
  if (sender >= client.heard_from.size() || count == 0) return note_error(line);

  if (count != client.heard_from[sender] + 1) ++score_.misordered;
  client.heard_from[sender] = count;
  client.order = (client.order ^ (sender + 1)) * 0x100000001b3;
  ++score_.delivered;
  score_.last_delivery = now;
  score_.latency.add(std::chrono::duration_cast<std::chrono::microseconds>(now - sent_at));
  if (plan_.rate == 0 && is_speaking_ && sender == client.number / plan_.rooms) say(client);
}

void Crew::say(Client& client) {
  std::string text = fmt::format("{:x} {:x} {:x} ", client.number / plan_.rooms, ++client.sent,
                                 troupe::now().time_since_epoch().count());
  text.resize(std::max(text.size(), plan_.text_bytes), '.');
  client.peer.write(text += '\n');
  ++score_.sent;
  score_.expected += client.heard_from.size();
}

void Crew::on(Speak) {
  is_speaking_ = true;
  began_ = troupe::now();
  if (plan_.rate > 0) {
    ticks_ = every(1ms, Tick{});
  } else {
    for (Client& client : clients_) say(client);
  }
}

// It keeps to its schedule however slowly the server answers.
void Crew::on(Tick) {
  const std::chrono::duration<double> elapsed = troupe::now() - began_;
  const double due =
      elapsed.count() * plan_.rate * static_cast<double>(clients_.size()) / plan_.clients;
  while (static_cast<double>(score_.sent) < due) say(clients_[score_.sent % clients_.size()]);
}

void Crew::on(Hush) {
  is_speaking_ = false;
  ticks_.cancel();
}

Orders Crew::on(GetOrders) const {
  Orders orders;
  for (const Client& client : clients_) orders[client.number % plan_.rooms].insert(client.order);
  return orders;
}

void Crew::note_error(std::string_view error) {
  if (score_.errors++ == 0) score_.first_error = error;
}

unsigned Crew::room_size(const Client& client) const {
  return plan_.clients / plan_.rooms +
         (client.number % plan_.rooms < plan_.clients % plan_.rooms ? 1 : 0);
}

}  // namespace chat::load
