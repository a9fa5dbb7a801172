// Callbacks on one thread without locks, and a buffer of one message for each connection.
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/write.hpp>
#include <memory>

#include "workload.hpp"

namespace bench::echo {
namespace {

using asio::ip::tcp;
using Socket = tcp::socket::rebind_executor<asio::io_context::executor_type>::other;
using Acceptor = tcp::acceptor::rebind_executor<asio::io_context::executor_type>::other;

struct Connection {
  Socket socket;
  std::vector<char> buffer;
};

void read(std::unique_ptr<Connection> connection);

void write(std::unique_ptr<Connection> connection, std::size_t size) {
  auto& [socket, buffer] = *connection;
  asio::async_write(socket, asio::buffer(buffer, size),
                    [owner = std::move(connection)](asio::error_code error, std::size_t) mutable {
                      if (!error) read(std::move(owner));
                    });
}

void read(std::unique_ptr<Connection> connection) {
  auto& [socket, buffer] = *connection;
  socket.async_read_some(
      asio::buffer(buffer),
      [owner = std::move(connection)](asio::error_code error, std::size_t size) mutable {
        if (!error) write(std::move(owner), size);
      });
}

void accept(Acceptor& acceptor, Count bytes) {
  acceptor.async_accept([&acceptor, bytes](asio::error_code error, Socket socket) {
    if (error) fail(error.message());
    socket.set_option(tcp::no_delay(true));
    // A read that leaves room tells Asio that the socket is empty, which saves it a system call.
    read(std::make_unique<Connection>(std::move(socket), std::vector<char>(bytes + 1)));
    accept(acceptor, bytes);
  });
}

void run(Arguments args) {
  asio::io_context loop(ASIO_CONCURRENCY_HINT_UNSAFE);
  Acceptor acceptor(loop, {asio::ip::address_v4::loopback(), 0});
  accept(acceptor, args["bytes"]);
  say("port", Count{acceptor.local_endpoint().port()});
  loop.run();
}

const Workload workload{"echo", run};

}  // namespace
}  // namespace bench::echo
