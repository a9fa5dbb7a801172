#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "connection.hpp"
#include "inbox.hpp"
#include "troupe/cluster/wire/frame.hpp"

namespace troupe::cluster::detail {

/// The thread that does whatever may block: it connects, subscribes, publishes, and connects again.
/// Shards only add to its work, under a lock that is never held during I/O.
///
/// Each batch ends with a round trip to the server. That pushes it out without the library's delay,
/// says which messages a broken connection may have lost, and lets the next batch gather meanwhile.
class Uplink : public std::enable_shared_from_this<Uplink> {
 public:
  struct Subscription {
    std::string subject;
    bool is_shared = false;  ///< each message goes to only one of the subject's sharers
    std::shared_ptr<Inbox> inbox;
  };

  Uplink(Options options, std::string node_id, std::shared_ptr<Tally> tally);

  /// `connected` hears of the first attempt. If that fails, the thread ends.
  void start(core::Promise<void> connected);
  /// Sends what is left, if the server is there, and waits for the thread.
  void stop();

  /// It is told whenever the connection breaks.
  void add_inbox(std::shared_ptr<Inbox> inbox);
  /// Takes effect before packets that are submitted later, and lasts through reconnections.
  std::uint64_t subscribe(Subscription subscription);
  void unsubscribe(std::uint64_t id);
  /// Empties `packets`.
  void submit(std::vector<Packet>& packets);
  /// Answers once the server has all that was submitted or subscribed before.
  void confirm(core::Promise<void> promise);
  /// The last thing sent before the node ends.
  void set_farewell(Packet packet);

  [[nodiscard]] bool is_connected() const { return is_connected_; }
  [[nodiscard]] std::size_t backlog_bytes() const {
    return backlog_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] std::size_t max_frame_bytes() const {
    return max_frame_bytes_.load(std::memory_order_relaxed);
  }

 private:
  struct Work {
    std::vector<std::pair<std::uint64_t, std::optional<Subscription>>> changes;
    std::vector<Packet> packets;
    std::vector<core::Promise<void>> confirmations;
    bool is_due = false;
  };

  template <class Change>
  void add_work(Change change);
  void run(core::Promise<void> connected);
  std::unique_ptr<Connection> connect();
  std::unique_ptr<Connection> reconnect();
  void serve(Connection& connection);
  void carry_out(Work& work, Connection& connection);
  void open(std::uint64_t id, const Subscription& subscription, Connection& connection);

  const Options options_;
  const std::vector<Server> servers_;
  const std::string node_id_;
  const std::shared_ptr<Tally> tally_;
  std::atomic<bool> is_connected_ = false;
  std::atomic<std::size_t> backlog_ = 0;
  std::atomic<std::size_t> max_frame_bytes_ = wire::max_frame_bytes;
  std::atomic<std::uint64_t> last_subscription_ = 0;

  // The thread's own.
  std::map<std::uint64_t, Subscription> subscriptions_;
  std::size_t next_server_;

  std::mutex mutex_;
  std::condition_variable wake_;
  Work work_;
  std::vector<std::shared_ptr<Inbox>> inboxes_;
  std::optional<Packet> farewell_;
  bool is_stopping_ = false;

  std::thread thread_;
};

}  // namespace troupe::cluster::detail
