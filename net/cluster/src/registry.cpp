#include "registry.hpp"

#include <fmt/format.h>

#include <map>

#include "cursor.hpp"
#include "node_state.hpp"

namespace troupe::cluster::detail {
namespace {

RawStream bucket_of(const Node& node, std::string_view what) {
  const std::string bucket = fmt::format("troupe_{}_{}", node.state().options.cluster, what);
  return {node, "KV_" + bucket, fmt::format("$KV.{}.", bucket)};
}

}  // namespace

Registry::Registry(const Node& node, Urgency urgency)
    : sessions_(bucket_of(node, "sessions")), names_(bucket_of(node, "names")), urgency_(urgency) {}

Task<Duration> Registry::open() const {
  co_await establish(names_, Form::bucket, {}, urgency_);
  const Retention wanted{.max_age = names_.node.state().options.lease_time};
  const Verdict verdict = co_await establish(sessions_, Form::bucket, wanted, urgency_);
  const Duration lease_time{verdict.number("/config/max_age")};
  if (lease_time <= Duration::zero()) throw Unavailable(sessions_.name + " has no max_age");
  if (lease_time != wanted.max_age.length()) {
    log::warning("leases last {:g} s, as {} says, and not as long as this node was told",
                 std::chrono::duration<double>{lease_time}.count(), sessions_.name);
  }
  co_return lease_time;
}

Task<std::optional<std::uint64_t>> Registry::write(Packet packet, std::uint64_t revision,
                                                   Instant deadline) const {
  packet.header = "Nats-Expected-Last-Subject-Sequence";
  packet.header_value = std::to_string(revision);
  const Verdict verdict = co_await call(names_.node, std::move(packet), urgency_, deadline);
  if (verdict.fault() == Fault::wrong_last_sequence) co_return std::nullopt;
  co_return verdict.require_success().number("/seq");
}

Task<std::optional<std::uint64_t>> Registry::write_session(std::string session,
                                                           std::uint64_t revision,
                                                           Instant deadline) const {
  return write({sessions_.subject_of(session), names_.node.id()}, revision, deadline);
}

Task<std::optional<std::uint64_t>> Registry::write_name(std::string name, Holding holding,
                                                        std::uint64_t revision) const {
  return write({names_.subject_of(name), wire::encode(holding)}, revision, Instant::max());
}

Task<std::optional<std::uint64_t>> Registry::session_revision(std::string session) const {
  if (session.empty()) co_return std::nullopt;
  const auto entry = co_await last_entry(sessions_, sessions_.subject_of(session), urgency_);
  co_return entry ? std::optional{entry->sequence} : std::nullopt;
}

Task<std::optional<Entry<Holding>>> Registry::read_name(std::string name) const {
  const auto entry = co_await last_entry(names_, names_.subject_of(name), urgency_);
  if (!entry) co_return std::nullopt;
  co_return Entry<Holding>{entry->sequence, holding_in(entry->message)};
}

// An empty value is what other clients leave when they delete a key. One that cannot be read may be
// a later version's, and must not be taken for free.
Holding Registry::holding_in(std::string_view value) const {
  try {
    return value.empty() ? Holding{} : wire::decode<Holding>(value);
  } catch (const Unreadable& error) {
    names_.reject(error);
    throw Unavailable(fmt::format("cannot read a value in {}: {}", names_.name, error.what()));
  }
}

Task<std::vector<std::string>> Registry::sessions() const {
  Packet request = api_request("STREAM.INFO", sessions_.name, R"({"subjects_filter":">"})");
  const Verdict verdict = co_await call(sessions_.node, std::move(request), urgency_);
  if (verdict.fault() != Fault::no_stream) verdict.require_success();
  std::vector<std::string> sessions = verdict.keys("/state/subjects");
  for (std::string& session : sessions) session.erase(0, sessions_.subject_prefix.size());
  co_return sessions;
}

Packet Registry::session_erasure(std::string_view session) const {
  Packet request = api_request("STREAM.PURGE", sessions_.name,
                               fmt::format(R"({{"filter":"{}"}})", sessions_.subject_of(session)));
  request.reply = "_INBOX.unheard";  // the server ignores a request that has none
  return request;
}

Task<> Registry::erase_name(std::uint64_t revision) const {
  Packet request = api_request("STREAM.MSG.DELETE", names_.name,
                               fmt::format(R"({{"seq":{},"no_erase":true}})", revision));
  const Verdict verdict = co_await call(names_.node, std::move(request), urgency_);
  if (verdict.fault() != Fault::no_such_sequence && verdict.fault() != Fault::delete_failed) {
    verdict.require_success();
  }
}

Task<> Registry::sweep() const {
  Cursor cursor{names_, names_.subject_prefix + ">", 0, Urgency::foreground};
  std::map<std::string, bool> is_alive;
  while (core::this_phase() == core::Phase::running) {
    const RawEntries entries = co_await cursor.next();
    if (entries.empty()) break;
    for (const auto& [revision, value] : entries) {
      const std::string session = holding_in(value).session;
      if (!is_alive.contains(session)) {
        const auto found = co_await session_revision(session);
        is_alive[session] = found.has_value();
      }
      if (!is_alive[session]) co_await erase_name(revision);
    }
  }
}

}  // namespace troupe::cluster::detail
