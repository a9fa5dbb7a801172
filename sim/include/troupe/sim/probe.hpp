#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <utility>

#include "troupe/actors/recipient.hpp"
#include "troupe/actors/spawn.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe {

/// An ask that a `Probe<R(M)>` has received, for the test to answer.
template <class R, class M>
struct Asked {
  M message;
  Reply<R> reply;
};

namespace detail {

template <class Item>
struct ProbeTray {
  void add(Item item) {
    items.push_back(std::move(item));
    filled.notify_all();
  }

  std::deque<Item> items;
  WaitQueue filled;
};

template <class M>
struct ProbeActor : Actor<ProbeActor<M>> {
  using Item = M;
  explicit ProbeActor(std::shared_ptr<ProbeTray<Item>> shared) : tray(std::move(shared)) {}
  void on(M message) { tray->add(std::move(message)); }
  std::shared_ptr<ProbeTray<Item>> tray;
};

template <class R, class M>
struct ProbeActor<R(M)> : Actor<ProbeActor<R(M)>> {
  using Item = Asked<R, M>;
  explicit ProbeActor(std::shared_ptr<ProbeTray<Item>> shared) : tray(std::move(shared)) {}
  void on(M message, Reply<R> reply) { tray->add({std::move(message), std::move(reply)}); }
  std::shared_ptr<ProbeTray<Item>> tray;
};

}  // namespace detail

/// Stands in for a collaborator in a test, simulated or not: it keeps each `M` that it is sent.
/// `Probe<R(M)>` keeps asks. Copies share one actor, which lives until shutdown. Any shard may
/// convert it; only the one that made it may look at what it got.
template <class Protocol>
class Probe {
  using Receiver = detail::ProbeActor<Protocol>;
  using Item = typename Receiver::Item;
  using Tray = detail::ProbeTray<Item>;

 public:
  Probe() = default;

  operator Recipient<Protocol>() const { return ref_; }
  /// For what takes a ref, such as a topic or a connection.
  [[nodiscard]] Ref<Receiver> ref() const { return ref_; }

  /// The oldest that has not been taken, once there is one. Cancelling the wait loses nothing.
  Task<Item> next() const { return take_from(tray()); }
  /// How many have come and not been taken.
  [[nodiscard]] std::size_t size() const { return tray()->items.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

 private:
  const std::shared_ptr<Tray>& tray() const {
    if (ref_.id().port() != detail::here->port) {
      throw Misuse("a Probe gives its messages only on the shard that made it");
    }
    return tray_;
  }

  static Task<Item> take_from(std::shared_ptr<Tray> tray) {
    const std::string what = fmt::format("a probe to receive {}", detail::type_name<Protocol>);
    while (tray->items.empty()) co_await tray->filled.wait(what);
    Item item = std::move(tray->items.front());
    tray->items.pop_front();
    co_return item;
  }

  std::shared_ptr<Tray> tray_ = std::make_shared<Tray>();
  Ref<Receiver> ref_ = spawn<Receiver>(tray_);
};

}  // namespace troupe
