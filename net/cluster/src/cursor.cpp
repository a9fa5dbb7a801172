#include "cursor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "desk.hpp"
#include "subjects.hpp"
#include "troupe/core/sleep.hpp"

namespace troupe::cluster::detail {
namespace {

constexpr std::uint64_t pull_entries = 256;
constexpr std::size_t pull_bytes = 4 << 20;
constexpr std::chrono::milliseconds reopening_pause{100};

// `$JS.ACK.STREAM.CONSUMER.DELIVERIES.SEQUENCE.NUMBER.TIME.PENDING`. Newer servers may put a domain
// and an account before the stream.
struct Receipt {
  explicit Receipt(std::string_view subject) {
    const unsigned shift = token_at(subject, 9).empty() ? 0 : 2;
    sequence = number_at(subject, 5 + shift);
    number = number_at(subject, 6 + shift);
    pending = number_at(subject, 8 + shift);
  }

  std::uint64_t sequence;
  std::uint64_t number;  // counts what this consumer has delivered
  std::uint64_t pending;
};

class Reading {
 public:
  explicit Reading(bool& flag) : flag_(flag) {
    if (std::exchange(flag, true)) throw Misuse("a Follower serves one coroutine at a time");
  }
  Reading(const Reading&) = delete;
  ~Reading() { flag_ = false; }

 private:
  bool& flag_;
};

}  // namespace

class Cursor::Consumer final : private Inlet, private core::Alarm {
 public:
  Consumer(Cursor& cursor, Desk& desk, const std::string& name, std::uint64_t its_pending)
      : Consumer(cursor, desk, name, "_INBOX." + desk.node.unique_token()) {
    pending = its_pending;
  }

  ~Consumer() {
    // If this is lost, the server drops the consumer once it has been idle.
    if (desk() == nullptr || !desk()->node.uplink->is_connected()) return;
    static_cast<void>(desk()->questions.request(api_request("CONSUMER.DELETE", path_),
                                                desk()->node.patience(), Urgency::background));
  }

  void pull() {
    const Duration wait = desk()->node.options.server_timeout.length();
    Packet request = api_request("CONSUMER.MSG.NEXT", path_,
                                 fmt::format(R"({{"batch":{},"max_bytes":{},"expires":{}}})",
                                             pull_entries, pull_bytes, wait.count()));
    request.reply = inbox_;
    request.expires = now() + wait;
    desk()->outbox.add_packet(std::move(request));
    expected = pull_entries;
    arm(*core::here->alarms, desk()->node.patience());
  }

  std::uint64_t pending = 0;   // in the stream, when last heard
  std::uint64_t expected = 0;  // of the present pull
  bool is_doubtful = false;

 private:
  Consumer(Cursor& cursor, Desk& desk, const std::string& name, const std::string& inbox)
      : Inlet(desk, inbox),
        cursor_(cursor),
        path_(cursor.stream_.name + "." + name),
        inbox_(inbox) {}

  void on_message(Incoming message) override {
    if (is_doubtful) return;
    const Receipt receipt{message.reply()};
    if (receipt.number == delivered_ + 1) {
      ++delivered_;
      pending = receipt.pending;
      if (expected > 0) --expected;
      if (receipt.sequence > cursor_.position_) {
        cursor_.position_ = receipt.sequence;
        cursor_.entries_.push_back({receipt.sequence, std::string{message.payload()}});
      }
    } else if (message.status() == "408" && cursor_.urgency_ == Urgency::background) {
      expected = 0;  // the pull has expired
    } else {
      is_doubtful = true;
    }
    if (expected == 0) disarm();
    cursor_.changed_.notify_all();
  }

  void on_disconnected() override { ring(); }

  void ring() override {
    is_doubtful = true;
    cursor_.changed_.notify_all();
  }

  Cursor& cursor_;
  std::string path_;
  std::string inbox_;
  std::uint64_t delivered_ = 0;
};

Cursor::Cursor(RawStream stream, std::string subject, std::uint64_t after, Urgency urgency)
    : stream_(std::move(stream)),
      subject_(std::move(subject)),
      position_(after),
      urgency_(urgency) {
  if (urgency == Urgency::background) stream_.node.state().desk().followers.emplace(subject_, this);
}

Cursor::~Cursor() {
  Desk* desk = stream_.node.state().existing_desk();
  if (desk == nullptr) return;
  auto [entry, end] = desk->followers.equal_range(subject_);
  entry = std::find_if(entry, end, [this](const auto& each) { return each.second == this; });
  if (entry != end) desk->followers.erase(entry);
}

void Cursor::expect(std::uint64_t sequence) {
  expected_ = std::max(expected_, sequence);
  changed_.notify_all();
}

Task<std::uint64_t> Cursor::open() {
  consumer_.reset();
  NodeState& node = stream_.node.state();
  const std::string config =
      fmt::format(R"({{"stream_name":"{}","config":{{"filter_subject":"{}","opt_start_seq":{},)"
                  R"("deliver_policy":"by_start_sequence","ack_policy":"none","mem_storage":true,)"
                  R"("num_replicas":1,"inactive_threshold":{}}}}})",
                  stream_.name, subject_, std::min<std::uint64_t>(position_, INT64_MAX) + 1,
                  2 * node.patience().count());
  Packet request = api_request("CONSUMER.CREATE", stream_.name, config);
  const Verdict verdict = co_await call(stream_.node, std::move(request), urgency_);
  consumer_ = std::make_unique<Consumer>(
      *this, node.desk(), verdict.require_success().text("/name"), verdict.number("/num_pending"));
  co_return consumer_->pending;
}

Task<RawEntries> Cursor::next() {
  const Instant deadline = now() + stream_.node.state().patience();
  bool has_complained = false;
  const Reading reading{is_reading_};
  while (entries_.empty()) {
    // Otherwise other nodes' appends could keep this one from ever finishing its shutdown.
    if (urgency_ == Urgency::background && core::this_phase() != core::Phase::running &&
        !is_owed_entries()) {
      co_await changed_.wait("the end of shutdown");
      continue;
    }
    try {
      if (!consumer_ || consumer_->is_doubtful) co_await open();
      if (urgency_ == Urgency::foreground && consumer_->pending == 0) break;
      co_await pull();
      if (!entries_.empty() || !consumer_->is_doubtful) continue;
      if (now() > deadline && urgency_ == Urgency::foreground) {
        throw Unavailable("JetStream did not deliver the entries that it has");
      }
    } catch (const Unavailable& error) {
      if (urgency_ == Urgency::foreground) throw;
      if (!std::exchange(has_complained, true)) {
        log::warning("cannot follow {} for now: {}", subject_, error.what());
      }
    }
    co_await sleep(reopening_pause);
  }
  co_return std::exchange(entries_, {});
}

Task<> Cursor::pull() {
  if (consumer_->expected == 0) consumer_->pull();
  constexpr std::string_view what = "entries from JetStream";
  if (urgency_ == Urgency::foreground) {
    co_await changed_.wait_for_io(what);
  } else {
    co_await changed_.wait(what);
  }
}

}  // namespace troupe::cluster::detail
