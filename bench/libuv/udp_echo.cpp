// Receives in batches, and sends at once. On loopback a datagram is never refused for lack of room.
#include <uv.h>

#include <array>

#include "workload.hpp"

namespace bench::udp_echo {
namespace {

void lend_buffers(uv_handle_t*, std::size_t, uv_buf_t* buffer) {
  static std::array<char, std::size_t{20} * 65536> shared;  // the largest batch that libuv takes
  *buffer = uv_buf_init(shared.data(), shared.size());
}

void on_datagram(uv_udp_t* socket, ssize_t size, const uv_buf_t* buffer, const sockaddr* from,
                 unsigned) {
  if (from == nullptr) return;
  const uv_buf_t output = uv_buf_init(buffer->base, size);
  if (uv_udp_try_send(socket, &output, 1, from) < 0) fail("send failed");
}

void run(Arguments) {
  uv_udp_t socket;
  sockaddr_in local;
  auto* address = reinterpret_cast<sockaddr*>(&local);
  int size = sizeof local;
  uv_udp_init_ex(uv_default_loop(), &socket, AF_INET | UV_UDP_RECVMMSG);
  uv_ip4_addr("127.0.0.1", 0, &local);
  if (uv_udp_bind(&socket, address, 0) != 0) fail("bind failed");
  uv_udp_getsockname(&socket, address, &size);
  say("port", Count{ntohs(local.sin_port)});
  uv_udp_recv_start(&socket, lend_buffers, on_datagram);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

const Workload workload{"udp_echo", run};

}  // namespace
}  // namespace bench::udp_echo
