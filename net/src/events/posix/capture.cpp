#include <fmt/format.h>

#include "troupe/net/process.hpp"
#include "troupe/troupe.hpp"

namespace troupe::net {
namespace {

Task<std::string> read_to_end(Connection& pipe, std::size_t max_bytes, std::string program) {
  std::string text;
  while (const std::optional<Bytes> bytes = co_await pipe.receive()) {
    if (bytes->size() > max_bytes - text.size()) {
      throw LimitReached(
          fmt::format("{:?} wrote more than {} bytes: raise max_bytes, or read from a net::Process",
                      program, max_bytes));
    }
    text += bytes->view();
  }
  co_return text;
}

}  // namespace

Task<Captured> capture(Command command, CaptureOptions options) {
  command.input = command.output = command.errors = Stdio::pipe;
  Process child{command};
  child.input().write(options.input);
  child.input().shutdown_write();
  auto [exit, output, errors] = co_await when_all(
      child.exited(), read_to_end(child.output(), options.max_bytes, command.program),
      read_to_end(child.errors(), options.max_bytes, command.program));
  co_return Captured{exit, std::move(output), std::move(errors)};
}

}  // namespace troupe::net
