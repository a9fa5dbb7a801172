#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "troupe/actors/stage/inlet.hpp"

namespace troupe::detail {

class TopicState;

/// A published message. It keeps its topic alive, so that it arrives even if the handles go first.
struct Publication : Pooled {
  explicit Publication(std::shared_ptr<TopicState> of) : topic(std::move(of)) {}
  virtual ~Publication() = default;

  std::shared_ptr<TopicState> topic;
  std::atomic<std::uint32_t> shares = 1;
};

template <class M>
struct PublicationOf final : Publication {
  PublicationOf(const std::shared_ptr<TopicState>& of, M&& content)
      : Publication(of), message(std::move(content)) {}
  M message;
};

/// How a subscriber takes publications. It is only called by the loop, while the gate is open.
struct TopicReader {
  void (*read)(Cell&, const Publication&, const void* context);
  const void* context;
};

template <class A, class M>
struct Glance {
  static constexpr const Activity& activity = activity_of<A, M>;
  static constexpr RecordKind kind = RecordKind::event;

  void operator()(Cell& cell) const { handle_shared<A, M>(cell, *message); }

  const M* message;
};

template <class A, class M>
void show_publication(Cell& cell, const Publication& publication, const void* /*context*/) {
  deliver_step<Glance<A, M>>(cell.id(), &static_cast<const PublicationOf<M>&>(publication).message);
}

template <class M>
void copy_publication(Cell& cell, const Publication& publication, const void* inlet) {
  try {
    static_cast<const Inlet<M>*>(inlet)->deliver(
        cell.id(), M(static_cast<const PublicationOf<M>&>(publication).message));
  } catch (...) {
    doom(cell, std::current_exception());  // the copy threw
    settle(cell);
  }
}

std::shared_ptr<TopicState> make_topic();
Future<> subscribe(TopicState& topic, Id subscriber, TopicReader reader);
Future<> unsubscribe(TopicState& topic, Id subscriber);
/// Takes over the publication's first share.
void publish(Publication& publication);
std::size_t subscriber_count(const TopicState& topic);

}  // namespace troupe::detail
