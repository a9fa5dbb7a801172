// Load for a WebSocket server that sends each binary message to all its clients. The first few
// clients also publish. A message is in flight until the last client has it, which is also its
// latency, and every client checks every byte and each publisher's order.
#include <thread>

#include "sockets.hpp"
#include "timed_load.hpp"

namespace bench::fan_out {
namespace {

// A server's frame: the header, then 100 bytes.
struct [[gnu::packed]] Frame {
  std::uint8_t final_binary = 0x82;
  std::uint8_t length = sizeof(Frame) - 2;
  std::array<char, 92> text{"The quick brown fox jumps over the lazy dog."};
  std::uint32_t publisher = 0;
  std::uint32_t sequence = 0;
};

void append_masked(std::string& output, const Frame& frame) {
  constexpr std::string_view kMask = "\x12\x34\x56\x78";
  output += static_cast<char>(frame.final_binary);
  output += static_cast<char>(frame.length | 0x80);
  output += kMask;
  const char* payload = reinterpret_cast<const char*>(&frame) + 2;
  for (std::size_t i = 0; i < frame.length; ++i) {
    output += static_cast<char>(payload[i] ^ kMask[i % 4]);
  }
}

int open_websocket(Count port) {
  const int socket = connect_to(port);
  send_all(socket,
           "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
           "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n");
  std::string response;
  std::array<char, 1024> buffer;
  while (!response.ends_with("\r\n\r\n")) response += receive_some(socket, buffer);
  if (!response.starts_with("HTTP/1.1 101")) fail("the server refused the upgrade: " + response);
  return socket;
}

class Audience {
 public:
  explicit Audience(Arguments args) : publishers_(args["publishers"]) {
    for (Count i = 0; i < args["connections"]; ++i) {
      clients_.push_back({.socket = open_websocket(args["port"])});
      clients_.back().next_sequence.resize(publishers_.size());
      poller_.add(clients_.back().socket, i);
    }
    for (Publisher& publisher : publishers_) publisher.window.resize(args["in_flight"]);
    // A server may finish subscribing a client after it has answered the handshake.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }

  void run(TimedLoad load) {
    for (std::uint32_t i = 0; i < publishers_.size(); ++i) {
      while (publishers_[i].sent < publishers_[i].window.size()) publish(i, Clock::now());
    }
    while (in_flight_ > 0) {
      for (std::size_t i = 0; i < publishers_.size(); ++i) {
        send_all(clients_[i].socket, publishers_[i].output);
        publishers_[i].output.clear();
      }
      poller_.poll(0, [&](std::size_t index) { receive(clients_[index], load); });
    }
    load.finish(std::ssize(clients_));
  }

 private:
  struct Client {
    int socket;
    std::string partial_frame;
    std::vector<std::uint32_t> next_sequence;
  };
  struct Message {
    Clock::time_point sent;
    std::size_t clients_left;
  };
  struct Publisher {
    std::uint32_t sent = 0;
    std::vector<Message> window;
    std::string output;

    Message& message(std::uint32_t sequence) {
      return window[sequence % static_cast<std::uint32_t>(window.size())];
    }
  };

  void publish(std::uint32_t index, Clock::time_point now) {
    Publisher& publisher = publishers_[index];
    publisher.message(publisher.sent) = {now, clients_.size()};
    append_masked(publisher.output, {.publisher = index, .sequence = publisher.sent++});
    ++in_flight_;
  }

  void receive(Client& client, TimedLoad& load) {
    static std::array<char, 1 << 18> buffer;
    const std::size_t kept = client.partial_frame.copy(buffer.data(), sizeof(Frame));
    const std::size_t fresh = receive_some(client.socket, std::span(buffer).subspan(kept)).size();
    std::string_view bytes(buffer.data(), kept + fresh);
    for (; bytes.size() >= sizeof(Frame); bytes.remove_prefix(sizeof(Frame))) {
      const auto& frame = *reinterpret_cast<const Frame*>(bytes.data());
      static constexpr Frame kModel;
      if (std::memcmp(&frame, &kModel, offsetof(Frame, publisher)) != 0 ||
          frame.publisher >= publishers_.size() ||
          frame.sequence != client.next_sequence[frame.publisher]++) {
        fail("a message is damaged, lost or out of order");
      }
      Message& message = publishers_[frame.publisher].message(frame.sequence);
      if (--message.clients_left > 0) continue;
      --in_flight_;
      const auto now = Clock::now();
      if (load.answered(message.sent, now)) publish(frame.publisher, now);
    }
    client.partial_frame = bytes;
  }

  Poller poller_;
  std::vector<Client> clients_;
  std::vector<Publisher> publishers_;
  Count in_flight_ = 0;
};

const Workload workload{"fan_out", [](Arguments args) {
                          Audience audience(args);
                          audience.run(TimedLoad(args));
                        }};

}  // namespace
}  // namespace bench::fan_out
