// The whole chat, with its clients, over a simulated network that misbehaves.

#include <algorithm>
#include <map>
#include <set>

#include "runtime_aids.hpp"
#include "service.hpp"
#include "troupe/net/websocket.hpp"
#include "troupe/sim/gtest.hpp"

namespace {
namespace faults_test {

using namespace std::chrono_literals;
using namespace troupe;
using Texts = std::vector<std::string>;

constexpr int speakers = 3;
constexpr int lines_each = 6;
constexpr sim::Faults lossless{.max_delay = 5ms,
                               .buffer_bytes = 500,
                               .split = 0.3,
                               .short_write = 0.3,
                               .stall = 0.02,
                               .partition = 0.01};

struct Client {
  /// Reads up to a line that starts with `mark`, and keeps what was said meanwhile.
  Task<> read_until(std::string mark) {
    while (true) {
      const auto event = co_await peer.receive(framer);
      if (!event) throw std::runtime_error("the chat hung up while a client waited for " + mark);
      const std::string line{std::get<net::Line>(*event).text()};
      if (line.starts_with("[den] ")) heard.push_back(line.substr(line.find(": ") + 2));
      if (line.starts_with("! ")) errors.push_back(line);
      if (line.find(mark) != std::string::npos) co_return;
    }
  }

  net::Connection peer;
  net::Lines framer;
  Texts heard;
  Texts errors;
};

struct Evening {
  chat::Service service;
  std::vector<Texts> visits;  ///< what each connection heard
  Texts followed;             ///< over WebSockets, resuming after each loss
  int losses = 0;
};

// Says each of its lines once, and comes back whenever it loses its connection.
Task<> speak(Evening& evening, int speaker) {
  for (int said = 0; said < lines_each;) {
    Client client;
    try {
      client.peer = co_await net::connect(evening.service.tcp.address(), {.timeout = 1h});
      client.peer.write(fmt::format("/nick speaker{}\r\n/join den\n", speaker));
      while (said < lines_each) {
        const std::string text = fmt::format("line-{}-{}", speaker, said++);
        client.peer.write(text + '\n');
        if (said == lines_each || random_source().chance(0.5)) co_await client.read_until(text);
        co_await sleep(random_source().between(0ms, 10ms));
      }
    } catch (const std::system_error&) {
      ++evening.losses;
    }
    evening.visits.push_back(client.heard);
  }
}

// The values of all fields of that name, which need no escapes here.
Texts fields_of(std::string_view json, std::string_view name) {
  const std::string key = fmt::format("\"{}\":", name);
  Texts values;
  for (auto at = json.find(key); at != std::string_view::npos; at = json.find(key, at)) {
    at = json.find_first_not_of('"', at + key.size());
    values.emplace_back(json.substr(at, json.find_first_of("\",}", at) - at));
  }
  return values;
}

Task<> follow(Evening& evening) {
  for (std::string after = "0";;) {
    try {
      net::WebSocket socket = co_await net::connect_websocket(
          fmt::format("ws://{}/ws?room=den&after={}", evening.service.http.address(), after));
      while (const auto event = co_await socket.receive()) {
        const Texts numbers = fields_of(event->text(), "seq");
        if (numbers.empty()) continue;
        after = numbers.back();
        for (const std::string& text : fields_of(event->text(), "text")) {
          evening.followed.push_back(text);
        }
      }
    } catch (const std::runtime_error&) {
      ++evening.losses;
    }
  }
}

void expect_one_order(const Evening& evening, const Texts& history) {
  for (const Texts& heard : evening.visits) {
    EXPECT_TRUE(heard.empty() || !std::ranges::search(history, heard).empty())
        << testing::PrintToString(heard) << " is no stretch of " << testing::PrintToString(history);
  }
  EXPECT_EQ(evening.followed, history);
  EXPECT_EQ(std::set(history.begin(), history.end()).size(), history.size());
}

// Returns the history, and how many connections were lost.
Task<std::pair<Texts, int>> spend_an_evening() {
  Evening evening{co_await chat::start({})};
  const TaskHandle follower = start(follow(evening));
  std::vector<Task<>> speeches;
  speeches.reserve(speakers);
  for (int speaker = 0; speaker < speakers; ++speaker) speeches.push_back(speak(evening, speaker));
  co_await when_all(std::move(speeches));
  sim::set_faults({});
  co_await sleep(2min);
  follower.cancel();

  Client auditor{co_await net::connect(evening.service.tcp.address())};
  for (int speaker = 0; speaker < speakers; ++speaker) {
    auditor.peer.write(fmt::format("/nick speaker{}\n", speaker));
  }
  auditor.peer.write("/join den\n/history 1000\n");
  co_await auditor.read_until("* end of history");
  EXPECT_THAT(auditor.errors, testing::IsEmpty()) << "a nick was not freed";
  expect_one_order(evening, auditor.heard);
  co_return {auditor.heard, evening.losses};
}

TEST(SimulatedChat, ASlowNetworkLosesNoLine) {
  sim::for_each_seed(15, {.shards = 3, .faults = lossless}, []() -> Task<> {
    const Texts history = (co_await spend_an_evening()).first;
    EXPECT_EQ(history.size(), speakers * lines_each);
    std::map<char, std::string> latest;  // by speaker
    for (const std::string& text : history) EXPECT_GT(text, std::exchange(latest[text[5]], text));
  });
}

TEST(SimulatedChat, AfterResetsAllAgreeOnOneOrderAndTheSeedReplays) {
  const aids::CapturedLog log;
  sim::Faults faults = lossless;
  faults.reset = 0.05;
  faults.refusal = 0.1;
  int losses = 0;
  sim::for_each_seed(15, {.shards = 3, .faults = faults}, [&](const sim::Options& options) {
    losses += simulate(options, spend_an_evening).second;
    const std::uint64_t first = std::exchange(*options.trace, sim::Trace{}).fingerprint();
    simulate(options, spend_an_evening);
    EXPECT_EQ(options.trace->fingerprint(), first);
  });
  EXPECT_GT(losses, 0);
}

}  // namespace faults_test
}  // namespace
