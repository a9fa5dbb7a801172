#include "keeper.hpp"

#include <fmt/format.h>

#include "node_state.hpp"

namespace troupe::cluster::detail {
namespace {

constexpr std::chrono::milliseconds pause_after_failure{100};

// The server counts from when a write arrives, the holder from before it was sent. The last fifth
// is for clocks that run apart, and for holders to stop in.
Duration trusted_part(Duration lease_time) { return lease_time * 4 / 5; }

}  // namespace

Grant::~Grant() {
  // At the end the whole session goes, and the names with it.
  const bool is_ending =
      core::here->shard != nullptr && core::this_phase() >= core::Phase::destroying;
  if (!is_ending) keeper.send(Keeper::Release{revision});
}

void Keeper::on(Claim claim, Reply<Lease> reply) {
  if (!keeping_.is_running()) keeping_ = start(keep_sessions());
  start(answer_claim(std::move(claim.name), std::move(reply)));
}

void Keeper::on(Release request, Reply<> reply) {
  const bool is_new = releasing_.insert(request.revision).second;
  if (is_new || reply) start(release(request.revision, std::move(reply)));
}

Task<> Keeper::keep_sessions() {
  while (true) {
    const auto session = std::make_shared<Session>();
    session->id = node_.state().unique_token();
    Duration lease_time{};
    try {
      lease_time = co_await upkeep_.open();
      // The former session's holders have stopped by now, so its names need not wait to expire.
      if (session_) {
        Packet erasure = upkeep_.session_erasure(session_->id);
        co_await call(node_, std::move(erasure), Urgency::background);
      }
      node_.state().uplink->set_farewell(upkeep_.session_erasure(session->id));
      co_await keep(session, lease_time);
    } catch (const Unavailable& error) {
      last_failure_ = error.what();
    }
    if (session == session_) log::error("this node's leases are lost: {}", last_failure_);
    ++failures_;
    changed_.notify_all();
    const Instant expiry = session->valid_until.load() + (lease_time - trusted_part(lease_time));
    co_await sleep_until(std::max<Instant>(expiry, now() + pause_after_failure));
  }
}

// Ends only by throwing `Unavailable`.
Task<> Keeper::keep(std::shared_ptr<Session> session, Duration lease_time) {
  std::uint64_t revision = 0;
  while (true) {
    const Instant sent = now();
    const bool is_first = session != session_;
    const Instant deadline =
        is_first ? sent + trusted_part(lease_time) : session->valid_until.load();
    std::optional<std::uint64_t> written;
    try {
      written = co_await upkeep_.write_session(session->id, revision, deadline);
    } catch (const Unavailable&) {
      if (!session->is_valid()) throw;
    }
    if (now() >= deadline) throw Unavailable("JetStream did not confirm a renewal in time");
    if (!written) {
      // An earlier try may have been stored, and only its answer lost.
      written = co_await upkeep_.session_revision(session->id);
      if (!written) throw Unavailable("the server has expired the session");
      revision = *written;
      continue;
    }
    revision = *written;
    session->valid_until = sent + trusted_part(lease_time);
    if (is_first) {
      session_ = session;
      changed_.notify_all();
      start(sweep());
    }
    co_await sleep_until(sent + lease_time / 5);
  }
}

Task<> Keeper::sweep() {
  try {
    co_await upkeep_.sweep();
  } catch (const Error& error) {
    log::warning("the names of dead nodes stay stored for now: {}", error.what());
  }
}

Task<> Keeper::answer_claim(std::string name, Reply<Lease> reply) {
  const bool was_lost = session_ && !session_->is_valid();
  for (const std::uint64_t limit = failures_ + (was_lost ? 2 : 1);
       !session_ || !session_->is_valid();) {
    if (failures_ >= limit) co_return reply.fail(Unavailable(last_failure_));
    co_await changed_.wait("a session with JetStream");
  }
  const std::shared_ptr<const Session> session = session_;
  const Holding mine{node_.id(), session->id, node_.state().unique_token()};
  while (session->is_valid()) {
    try {
      const auto revision = co_await try_to_take(name, mine);
      if (!revision) continue;
      Lease lease{std::make_shared<Grant>(self(), session, *revision)};
      if (lease.is_held()) co_return reply.send(std::move(lease));
    } catch (const Unavailable&) {
      // The write may have been stored, so this goes on until it knows, with nobody to answer.
      reply.fail(std::current_exception());
    } catch (const Error&) {
      co_return reply.fail(std::current_exception());
    }
    co_await sleep(pause_after_failure);
  }
  reply.fail(Unavailable("this node's leases were lost during the claim"));
}

// Gives nothing if the name changed meanwhile.
Task<std::optional<std::uint64_t>> Keeper::try_to_take(std::string name, Holding mine) {
  if (const auto revision = co_await registry_.write_name(name, mine, 0)) co_return revision;
  const auto found = co_await registry_.read_name(name);
  if (!found) co_return std::nullopt;
  if (found->message.claim == mine.claim) co_return found->sequence;
  if (!releasing_.contains(found->sequence)) {
    const auto holder = co_await registry_.session_revision(found->message.session);
    if (holder) throw NameTaken(fmt::format("node {} holds '{}'", found->message.node, name));
  }
  co_return co_await registry_.write_name(name, mine, found->sequence);
}

Task<> Keeper::release(std::uint64_t revision, Reply<> reply) {
  const std::shared_ptr<const Session> session = session_;
  while (session->is_valid()) {
    try {
      co_await registry_.erase_name(revision);
      break;
    } catch (const Unavailable&) {
      reply.fail(std::current_exception());
    }
    co_await sleep(pause_after_failure);
  }
  releasing_.erase(revision);
  reply.send();
}

}  // namespace troupe::cluster::detail
