#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <memory>

#include "program.hpp"

namespace aids {

/// A `nats-server` of the test's own, on loopback. Its port stays reserved while it is stopped, so
/// clients that reconnect can reach nobody else's.
class NatsServer {
 public:
  explicit NatsServer(std::vector<std::string> flags = {"-js"})
      : flags_(std::move(flags)), reservation_(socket(AF_INET, SOCK_STREAM, 0)) {
    const int yes = 1;
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    if (bind(reservation_, any, size) != 0 || getsockname(reservation_, any, &size) != 0) {
      throw std::runtime_error("cannot reserve a port");
    }
    setsockopt(reservation_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    port_ = std::to_string(ntohs(address.sin_port));
    start();
  }
  NatsServer(const NatsServer&) = delete;
  ~NatsServer() {
    kill();
    close(reservation_);
  }

  [[nodiscard]] const std::string& port() const { return port_; }
  [[nodiscard]] std::string url() const { return "nats://127.0.0.1:" + port_; }

  /// Again, with what it had stored.
  void start() {
    // Debian puts it where only root's PATH looks.
    const bool is_debians = std::filesystem::exists("/usr/sbin/nats-server");
    std::vector<std::string> words{is_debians ? "/usr/sbin/nats-server" : "nats-server"};
    words.insert(words.end(), {"-a", "127.0.0.1", "-p", port_, "-sd", store_ / "nats"});
    words.insert(words.end(), flags_.begin(), flags_.end());
    program_ = std::make_unique<Program>(words);
    program_->output.skip_to("Server is ready");
  }
  void kill() { program_.reset(); }
  void freeze() const { program_->freeze(); }
  void thaw() const { program_->thaw(); }

 private:
  std::vector<std::string> flags_;
  Scratch store_;
  int reservation_;
  std::string port_;
  std::unique_ptr<Program> program_;
};

}  // namespace aids
