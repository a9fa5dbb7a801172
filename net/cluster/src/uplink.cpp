#include "uplink.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <random>

namespace troupe::cluster::detail {
namespace {

constexpr std::chrono::milliseconds first_pause{20};
constexpr std::chrono::milliseconds longest_pause{1000};
constexpr std::size_t header_room = (1 << 20) - wire::max_frame_bytes;

std::uint64_t frames_in(const std::vector<Packet>& packets) {
  std::uint64_t frames = 0;
  for (const Packet& packet : packets) frames += packet.frames;
  return frames;
}

std::size_t weight_of(const std::vector<Packet>& packets) {
  std::size_t weight = 0;
  for (const Packet& packet : packets) weight += packet.weight();
  return weight;
}

}  // namespace

Uplink::Uplink(Options options, std::string node_id, std::shared_ptr<Tally> tally)
    : options_(std::move(options)),
      servers_(parse_servers(options_.url)),
      node_id_(std::move(node_id)),
      tally_(std::move(tally)),
      next_server_(std::random_device{}()) {}

void Uplink::start(core::Promise<void> connected) {
  thread_ = std::thread{&Uplink::run, this, std::move(connected)};
}

template <class Change>
void Uplink::add_work(Change change) {
  {
    const std::lock_guard lock{mutex_};
    change();
    if (std::exchange(work_.is_due, true) && !is_stopping_) return;
  }
  wake_.notify_one();
}

void Uplink::stop() {
  add_work([&] {
    is_stopping_ = true;
    if (!farewell_) return;
    backlog_ += farewell_->weight();
    work_.packets.push_back(*farewell_);
  });
  if (thread_.joinable()) thread_.join();
}

void Uplink::add_inbox(std::shared_ptr<Inbox> inbox) {
  const std::lock_guard lock{mutex_};
  inboxes_.push_back(std::move(inbox));
}

std::uint64_t Uplink::subscribe(Subscription subscription) {
  const std::uint64_t id = ++last_subscription_;
  add_work([&] { work_.changes.emplace_back(id, std::move(subscription)); });
  return id;
}

void Uplink::unsubscribe(std::uint64_t id) {
  add_work([&] { work_.changes.emplace_back(id, std::nullopt); });
}

void Uplink::submit(std::vector<Packet>& packets) {
  backlog_ += weight_of(packets);
  add_work([&] { std::ranges::move(packets, std::back_inserter(work_.packets)); });
  packets.clear();
}

void Uplink::confirm(core::Promise<void> promise) {
  add_work([&] { work_.confirmations.push_back(std::move(promise)); });
}

void Uplink::set_farewell(Packet packet) {
  const std::lock_guard lock{mutex_};
  farewell_ = std::move(packet);
}

void Uplink::run(core::Promise<void> connected) {
  std::unique_ptr<Connection> connection;
  try {
    connection = connect();
    connected.set_value({});
  } catch (const Unavailable&) {
    connected.set_error(std::current_exception());
  }
  while (connection) {
    try {
      serve(*connection);
      break;
    } catch (const Unavailable& error) {
      log::warning("lost the NATS server ({}); reconnecting", error.what());
    }
    is_connected_ = false;
    connection.reset();
    connection = reconnect();
  }
  is_connected_ = false;
  const std::lock_guard lock{mutex_};
  tally_->unsent.add(frames_in(work_.packets), "the node ended while NATS was away");
}

std::unique_ptr<Connection> Uplink::connect() {
  const Connection::Events events{
      [weak = weak_from_this()] {
        if (const auto uplink = weak.lock()) uplink->add_work([] {});
      },
      [tally = tally_] { tally->dropped.add(1, "messages arrive faster than they can be read"); }};
  std::string failures;
  for (std::size_t left = servers_.size(); left > 0; --left) {
    const Server& server = servers_[next_server_++ % servers_.size()];
    try {
      auto connection = std::make_unique<Connection>(
          options_, server, fmt::format("troupe {} {}", options_.cluster, node_id_), events);
      const std::size_t allowed = std::max(connection->max_payload(), header_room) - header_room;
      max_frame_bytes_ = std::min(allowed, wire::max_frame_bytes);
      for (const auto& [id, subscription] : subscriptions_) open(id, subscription, *connection);
      is_connected_ = true;
      return connection;
    } catch (const Unavailable& error) {
      failures += fmt::format("{}{}: {}", failures.empty() ? "" : "; ", server.label, error.what());
    }
  }
  throw Unavailable("cannot connect to " + failures);
}

std::unique_ptr<Connection> Uplink::reconnect() {
  std::unique_lock lock{mutex_};
  for (const auto& inbox : inboxes_) inbox->report_disconnection();
  std::minstd_rand jitter{std::random_device{}()};
  std::string last_failure;
  for (auto pause = first_pause;; pause = std::min(2 * pause, longest_pause)) {
    if (wake_.wait_for(lock, pause / 2 + pause * (jitter() % 50) / 100,
                       [&] { return is_stopping_; })) {
      return nullptr;
    }
    // However long this takes, nothing gathers that nobody waits for.
    const std::size_t before = weight_of(work_.packets);
    std::erase_if(work_.packets, [at = now()](const Packet& each) { return each.expires < at; });
    backlog_ -= before - weight_of(work_.packets);
    std::erase_if(work_.confirmations,
                  [](const auto& each) { return each.state()->is_abandoned(); });

    lock.unlock();
    try {
      auto connection = connect();
      ++tally_->reconnections;
      log::info("reconnected to NATS");
      return connection;
    } catch (const Unavailable& error) {
      if (std::exchange(last_failure, error.what()) != error.what())
        log::warning("{}", last_failure);
    }
    lock.lock();
  }
}

void Uplink::serve(Connection& connection) {
  for (bool is_last = false; !is_last;) {
    std::unique_lock lock{mutex_};
    wake_.wait(lock, [&] { return work_.is_due; });
    lock.unlock();
    if (connection.is_closed()) throw Unavailable("the connection closed");
    lock.lock();
    Work work = std::exchange(work_, {});
    is_last = is_stopping_;
    lock.unlock();
    carry_out(work, connection);
  }
}

void Uplink::carry_out(Work& work, Connection& connection) {
  // Noted first, so that the next connection has them even if this one breaks now.
  for (const auto& [id, subscription] : work.changes) {
    subscription ? void(subscriptions_.emplace(id, *subscription)) : void(subscriptions_.erase(id));
  }
  std::uint64_t frames = frames_in(work.packets);
  std::exception_ptr failure;
  try {
    for (const auto& [id, subscription] : work.changes) {
      subscription ? open(id, *subscription, connection) : connection.unsubscribe(id);
    }
    const Instant start = now();
    for (const Packet& packet : work.packets) {
      if (packet.payload.size() > max_frame_bytes()) {
        tally_->unsent.add(packet.frames, "it is over the server's max_payload");
        frames -= packet.frames;
      } else if (packet.expires >= start) {
        connection.publish(packet);
      }
    }
    connection.flush();
    tally_->sent += frames;
  } catch (const Unavailable&) {
    tally_->unconfirmed.add(frames, "the connection to NATS broke");
    failure = std::current_exception();
  }
  backlog_ -= weight_of(work.packets);
  for (auto& promise : work.confirmations) {
    failure
        ? promise.set_error(std::make_exception_ptr(Unavailable("the connection to NATS broke")))
        : promise.set_value({});
  }
  if (failure) std::rethrow_exception(failure);
}

void Uplink::open(std::uint64_t id, const Subscription& subscription, Connection& connection) {
  connection.subscribe(
      id, subscription.subject, subscription.is_shared,
      [id, inbox = subscription.inbox](Incoming message) { inbox->put(id, std::move(message)); });
}

}  // namespace troupe::cluster::detail
