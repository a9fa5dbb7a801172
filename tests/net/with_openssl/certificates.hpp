#pragma once

#include <filesystem>
#include <random>

#include "../stream_aids.hpp"
#include "troupe/net/tls.hpp"

namespace aids {

/// Self-signed certificates from the `openssl` program, in a folder that goes with this object.
class Certificates {
 public:
  Certificates() { std::filesystem::create_directories(folder_); }
  Certificates(const Certificates&) = delete;
  ~Certificates() { std::filesystem::remove_all(folder_); }

  /// Makes one file with a new key and its certificate, and gives its path.
  std::string make(std::string_view name, std::string_view proves = "IP:127.0.0.1",
                   std::string_view flags = "-nodes") const {
    std::string file = (folder_ / name).string();
    const std::string command = fmt::format(
        "openssl req -x509 -newkey ed25519 -subj /CN={} -addext subjectAltName={} {} "
        "-keyout '{}' -out '{}' 2>/dev/null",
        name, proves, flags, file, file);
    EXPECT_EQ(std::system(command.c_str()), 0) << command;
    return file;
  }

  /// As `make`, but signed by `issuer`, which is another of these files.
  std::string issue(std::string_view name, const std::string& issuer) const {
    return make(name, "IP:127.0.0.1", fmt::format("-nodes -CA '{0}' -CAkey '{0}'", issuer));
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::path{testing::TempDir()} / fmt::format("keys{}", std::random_device{}());
};

inline troupe::Task<troupe::net::Tls> tls_server(const std::string& identity) {
  return troupe::net::Tls::server({identity, identity});
}

inline troupe::Task<troupe::net::Tls> tls_trusting(const std::string& authority) {
  return troupe::net::Tls::client({.ca_file = authority});
}

}  // namespace aids
