// One read buffer for all connections. Writes at once, and queues only what the kernel refuses.
#include <uv.h>

#include <algorithm>
#include <array>

#include "workload.hpp"

namespace bench::echo {
namespace {

struct QueuedWrite : uv_write_t {
  std::string bytes;
};

void lend_buffer(uv_handle_t*, std::size_t, uv_buf_t* buffer) {
  static std::array<char, 65536> shared;
  *buffer = uv_buf_init(shared.data(), shared.size());
}

void on_read(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  if (size < 0) {
    uv_close(reinterpret_cast<uv_handle_t*>(stream),
             [](uv_handle_t* handle) { delete reinterpret_cast<uv_tcp_t*>(handle); });
  }
  if (size <= 0) return;
  uv_buf_t output = uv_buf_init(buffer->base, size);
  const int written = std::max(0, uv_try_write(stream, &output, 1));
  if (written == size) return;
  auto* rest = new QueuedWrite{{}, {buffer->base + written, buffer->base + size}};
  output = uv_buf_init(rest->bytes.data(), rest->bytes.size());
  uv_write(rest, stream, &output, 1,
           [](uv_write_t* write, int) { delete static_cast<QueuedWrite*>(write); });
}

void on_connection(uv_stream_t* listener, int) {
  auto* connection = new uv_tcp_t;
  auto* stream = reinterpret_cast<uv_stream_t*>(connection);
  uv_tcp_init(listener->loop, connection);
  if (uv_accept(listener, stream) != 0) fail("accept failed");
  uv_tcp_nodelay(connection, 1);
  uv_read_start(stream, lend_buffer, on_read);
}

void run(Arguments) {
  uv_tcp_t listener;
  sockaddr_in address;
  int size = sizeof address;
  uv_tcp_init(uv_default_loop(), &listener);
  uv_ip4_addr("127.0.0.1", 0, &address);
  uv_tcp_bind(&listener, reinterpret_cast<sockaddr*>(&address), 0);
  if (uv_listen(reinterpret_cast<uv_stream_t*>(&listener), SOMAXCONN, on_connection) != 0) {
    fail("listen failed");
  }
  uv_tcp_getsockname(&listener, reinterpret_cast<sockaddr*>(&address), &size);
  say("port", Count{ntohs(address.sin_port)});
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

const Workload workload{"echo", run};

}  // namespace
}  // namespace bench::echo
