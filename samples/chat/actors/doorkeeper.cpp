#include "actors/doorkeeper.hpp"

#include <algorithm>
#include <chrono>
#include <string_view>

namespace chat {
namespace {

constexpr std::chrono::seconds penalty{1};
constexpr std::chrono::seconds longest_wait{5};

/// Takes as long wherever the two differ. `secret` is not empty.
bool matches(std::string_view attempt, std::string_view secret) {
  volatile std::size_t difference = attempt.size() ^ secret.size();
  for (std::size_t i = 0; i < attempt.size(); ++i) {
    difference = difference | static_cast<unsigned char>(attempt[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

/// One IPv6 subscriber has a whole /64 of addresses.
std::string source_of(const std::optional<troupe::net::Address>& address) {
  if (!address || address->is_unix()) return "this machine";
  troupe::Endpoint endpoint = address->endpoint().value();
  std::fill_n(endpoint.ip.begin() + 8, 8, 0);
  return troupe::ip_to_string(endpoint);
}

}  // namespace

Verdict Doorkeeper::on(const Knock& knock) {
  const std::string source = source_of(knock.from);
  const auto barred = barred_until_.find(source);
  troupe::Instant turn = troupe::now();
  if (barred != barred_until_.end()) turn = std::max(turn, barred->second);
  if (turn > troupe::now() + longest_wait) {
    throw troupe::Refused("too many wrong passwords; try again in a few seconds");
  }

  const bool is_right = matches(knock.password, password_);
  if (!is_right) {
    troupe::log::warning("a wrong password came from {}", source);
    turn += penalty;
    barred_until_[source] = turn;
    at(turn, Forget{source});
  }
  return {is_right, turn};
}

void Doorkeeper::on(const Forget& forget) {
  const auto barred = barred_until_.find(forget.source);
  if (barred != barred_until_.end() && barred->second <= troupe::now()) barred_until_.erase(barred);
}

troupe::Task<> pass(troupe::Ref<Doorkeeper> doorkeeper, Knock knock) {
  const Verdict verdict = co_await doorkeeper.ask(std::move(knock));
  co_await troupe::sleep_until(verdict.not_before);
  if (!verdict.is_right) throw troupe::Refused("wrong password");
}

}  // namespace chat
