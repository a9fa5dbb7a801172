// Load for a UDP echo server: a fixed number of datagrams in flight, few enough that none is
// dropped. Each must come back whole and in order.
#include <deque>

#include "sockets.hpp"
#include "timed_load.hpp"

namespace bench::udp_echo {
namespace {

/// Sends and receives in batches, so that the generator is not what is measured.
class Client {
 public:
  static constexpr std::size_t batch = 16;

  explicit Client(Arguments args) : size_(args["bytes"]), text_(size_ + 256, ' ') {
    Random random(1);
    for (char& byte : text_) byte = static_cast<char>(random.below(256));
    const sockaddr_in server = loopback(args["port"]);
    checked(connect(socket_, reinterpret_cast<const sockaddr*>(&server), sizeof server), "connect");
  }

  void send(std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
      point(index, text_.data() + (sent_++ % 256), size_);
    }
    const std::size_t sent = checked(sendmmsg(socket_, headers_.data(), count, 0), "sendmmsg");
    if (sent != count) fail("a datagram was not sent");
  }

  /// How many have come back. It does not wait.
  std::size_t receive() {
    static std::array<std::array<char, 2048>, batch> buffers;
    for (std::size_t index = 0; index < batch; ++index) {
      point(index, buffers[index].data(), buffers[index].size());
    }
    const int count = recvmmsg(socket_, headers_.data(), batch, MSG_DONTWAIT, nullptr);
    if (count < 0 && errno == EAGAIN) return 0;
    for (int index = 0; index < checked(count, "recvmmsg"); ++index) {
      const std::string_view echo{buffers[index].data(), headers_[index].msg_len};
      if (echo != std::string_view{text_}.substr(received_++ % 256, size_)) {
        fail("the echo differs from what was sent");
      }
    }
    return count;
  }

 private:
  void point(std::size_t index, char* bytes, std::size_t size) {
    vectors_[index] = {bytes, size};
    headers_[index] = {.msg_hdr = {.msg_iov = &vectors_[index], .msg_iovlen = 1}};
  }

  int socket_ = checked(socket(AF_INET, SOCK_DGRAM, 0), "socket");
  std::size_t size_;
  std::string text_;
  std::size_t sent_ = 0;
  std::size_t received_ = 0;
  std::array<mmsghdr, batch> headers_{};
  std::array<iovec, batch> vectors_{};
};

void run(Arguments args) {
  Client client(args);
  TimedLoad load(args);
  std::deque<Clock::time_point> in_flight(args["in_flight"], Clock::now());
  for (std::size_t left = in_flight.size(); left > 0; --left) client.send(1);
  while (!in_flight.empty()) {
    std::size_t answers = client.receive();
    const auto now = Clock::now();
    if (now - in_flight.front() > std::chrono::seconds(5)) fail("a datagram was lost");
    std::size_t more = 0;
    for (; answers > 0; --answers, in_flight.pop_front()) {
      more += load.answered(in_flight.front(), now) ? 1 : 0;
    }
    in_flight.insert(in_flight.end(), more, now);
    if (more > 0) client.send(more);
  }
  load.finish(1);
}

const Workload workload{"udp_echo", run};

}  // namespace
}  // namespace bench::udp_echo
