// A key-value server, sharded by key, that speaks enough of the Redis protocol for its tools. Try
// `key_value 127.0.0.1:7003`, and then `redis-cli -p 7003 set a 1` or
// `redis-benchmark -p 7003 -t ping,set,get,incr -P 16`.

#include <array>
#include <charconv>
#include <cstdio>
#include <troupe/net.hpp>
#include <unordered_map>
#include <vector>

namespace net = troupe::net;
using troupe::Bytes;

struct Command {
  /// Whether it has this name, in any case, and this many arguments.
  bool is(std::string_view name, std::size_t arguments) const {
    return count == 1 + arguments &&
           std::equal(name.begin(), name.end(), words[0].begin(), words[0].end(),
                      [](char lower, char sent) { return lower == (sent | 0x20); });
  }
  void add(std::string_view word) {
    if (count++ < words.size()) words[count - 1] = word;
  }

  Bytes source;  // keeps the words alive
  std::array<std::string_view, 3> words;
  std::size_t count = 0;
};
using Pipeline = std::vector<Command>;

std::optional<std::int64_t> to_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Frames the commands that have arrived: arrays of strings, or lines of words.
class Resp {
 public:
  std::optional<Pipeline> next(net::Input& input) {
    Pipeline commands;
    try {
      for (rest_ = input.view(); commands.size() < 256;) {
        Command command;
        if (!(rest_.starts_with('*') ? cut_array(command) : cut_words(command))) break;
        command.source = input.take(input.size() - rest_.size());
        if (command.count > 0) commands.push_back(std::move(command));
      }
    } catch (const std::runtime_error&) {
      if (commands.empty()) throw;  // else the next call does, once these have their answers
    }
    return commands.empty() ? std::nullopt : std::optional{std::move(commands)};
  }

 private:
  std::optional<std::string_view> cut_line() {
    const std::size_t end = rest_.find('\n');
    if (std::min(end, rest_.size()) > 65536) throw std::runtime_error("a line is too long");
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view line = std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
    return line.substr(0, line.ends_with('\r') ? end - 1 : end);
  }

  std::optional<std::size_t> cut_length(char mark, std::int64_t limit) {
    const auto line = cut_line();
    if (!line) return std::nullopt;
    const auto length = line->starts_with(mark) ? to_number(line->substr(1)) : std::nullopt;
    if (length >= 0 && length <= limit) return *length;
    throw std::runtime_error(fmt::format("expected {} and a length of up to {}", mark, limit));
  }

  bool cut_array(Command& command) {
    const auto count = cut_length('*', 1024);
    while (count && command.count < *count) {
      const auto size = cut_length('$', 8 << 20);
      if (!size || rest_.size() < *size + 2) return false;
      if (rest_.substr(*size, 2) != "\r\n") throw std::runtime_error("a string has a wrong length");
      command.add(std::exchange(rest_, rest_.substr(*size + 2)).substr(0, *size));
    }
    return count.has_value();
  }

  bool cut_words(Command& command) {
    auto line = cut_line();
    while (line && !line->empty()) {
      const std::string_view word = line->substr(0, line->find_first_of(" \t"));
      if (!word.empty()) command.add(word);
      line->remove_prefix(std::min(line->size(), word.size() + 1));
    }
    return line.has_value();
  }

  std::string_view rest_;
};

Bytes bulk(std::string_view text) {
  const fmt::format_int size{text.size()};
  troupe::ByteBuffer reply;
  for (std::string_view part : {{"$"}, {size.c_str()}, {"\r\n"}, text, {"\r\n"}})
    reply.append(part);
  return reply.take();
}

/// One shard's part of the keys. Values are kept as replies, so a GET copies nothing.
class Store : public troupe::Actor<Store> {
 public:
  Bytes on(const Command& command) {
    key_ = command.words[1];
    if (command.is("get", 1)) {
      const auto found = values_.find(key_);
      return found != values_.end() ? found->second : Bytes{"$-1\r\n"};
    }
    if (command.is("set", 2)) {
      values_[key_] = bulk(command.words[2]);
      return Bytes{"+OK\r\n"};
    }
    if (command.is("incr", 1)) return increment(values_.try_emplace(key_, bulk("0")).first->second);
    if (command.is("del", 1)) return Bytes{values_.erase(key_) != 0 ? ":1\r\n" : ":0\r\n"};
    if (command.is("exists", 1)) return Bytes{values_.contains(key_) ? ":1\r\n" : ":0\r\n"};
    if (command.is("ping", 0)) return Bytes{"+PONG\r\n"};
    if (command.is("echo", 1) || command.is("ping", 1)) return bulk(command.words[1]);
    return Bytes{"-ERR try GET, INCR, DEL or EXISTS with a key, or SET with a key and a value\r\n"};
  }

 private:
  static Bytes increment(Bytes& value) {
    const std::string_view line = value.view().substr(value.view().find('\n') + 1);
    const auto number = to_number(line.substr(0, line.size() - 2));
    if (!number || number == INT64_MAX) return Bytes{"-ERR not an integer, or out of range\r\n"};
    value = bulk(fmt::format_int{*number + 1}.c_str());
    return Bytes{fmt::format(":{}\r\n", *number + 1)};
  }

  std::unordered_map<std::string, Bytes> values_;
  std::string key_;  // reused, so that a lookup allocates nothing
};
using Stores = std::vector<troupe::Ref<Store>>;

class Client : public troupe::Actor<Client> {
 public:
  Client(net::Connection peer, Stores stores) : peer_(std::move(peer)), stores_(std::move(stores)) {
    peer_.read(self(), Resp{});
  }

  // Asking first and awaiting afterwards keeps all shards busy, and the answers in order.
  troupe::Task<> on(Pipeline commands) {
    answers_.clear();
    for (Command& command : commands) {
      const std::size_t hash = std::hash<std::string_view>{}(command.words[1]);
      answers_.push_back(stores_[hash % stores_.size()].ask(std::move(command), troupe::forever));
    }
    for (auto& answer : answers_) peer_.write(co_await answer);
  }

  void on(net::Closed closed) {
    if (closed.error) peer_.write(fmt::format("-ERR {}\r\n", closed.reason));
    stop();
  }

 private:
  net::Connection peer_;
  Stores stores_;
  std::vector<troupe::Future<Bytes>> answers_;
};

troupe::Task<net::Server> serve_keys(net::Address address) {
  Stores stores(troupe::shard_count());
  for (unsigned shard = 0; auto& store : stores) store = troupe::spawn_on<Store>(shard++);
  return net::serve<Client>(address, stores);
}

troupe::Task<> app(net::Address address) {
  auto server = co_await serve_keys(address);
  auto stop = troupe::shutdown_signal();
  fmt::print("listening on redis://{}\n", server.address());
  std::fflush(stdout);
  co_await stop;
}

int main(int argc, char** argv) try {
  troupe::run([&] { return app(argc > 1 ? argv[1] : "127.0.0.1:0"); });
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "key_value: {}\n", error.what());
  return 1;
}
