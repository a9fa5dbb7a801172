#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "troupe/net.hpp"

namespace chat {

struct Knock {
  std::optional<troupe::net::Address> from;
  std::string password;
};

/// Whoever is already in stays in.
struct NewPassword {
  std::string password;
};

struct Verdict {
  bool is_right = false;
  troupe::Instant not_before;  ///< when the client may learn it
};

/// Checks passwords. A wrong one costs its address a second, during which all its attempts wait, so
/// that opening more connections buys no more guesses.
class Doorkeeper : public troupe::Actor<Doorkeeper> {
 public:
  struct Forget {
    std::string source;
  };

  explicit Doorkeeper(std::string password) : password_(std::move(password)) {}

  Verdict on(const Knock& knock);
  void on(NewPassword change) { password_ = std::move(change.password); }
  void on(const Forget& forget);

 private:
  std::string password_;
  std::unordered_map<std::string, troupe::Instant> barred_until_;
};

/// Returns if the password is right, and otherwise throws `troupe::Refused`.
troupe::Task<> pass(troupe::Ref<Doorkeeper> doorkeeper, Knock knock);

}  // namespace chat
