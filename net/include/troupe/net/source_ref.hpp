#pragma once

// What the public classes of the sources that are not streams have in common.

#include <memory>
#include <utility>

#include "troupe/actors/ref.hpp"
#include "troupe/net/handle_event.hpp"

namespace troupe::detail {

class EventSource;

/// Owns a source, and closes it when destroyed, on whichever thread that is.
class SourceRef {
 public:
  SourceRef() = default;
  explicit SourceRef(std::shared_ptr<EventSource> source) : source_(std::move(source)) {}
  SourceRef(SourceRef&&) noexcept = default;
  SourceRef& operator=(SourceRef other) noexcept {
    source_.swap(other.source_);
    return *this;
  }
  ~SourceRef();

  explicit operator bool() const { return source_ != nullptr; }

  /// Binds it to this shard. Throws `Misuse` if it is empty or belongs to another.
  template <class Source>
  Source& bound() const {
    return static_cast<Source&>(bind());
  }

 private:
  EventSource& bind() const;

  std::shared_ptr<EventSource> source_;
};

/// An actor of this shard, and its handler for `M`.
template <class M>
struct Addressee {
  template <class A>
  static Addressee of(Ref<A> actor) {
    return {actor.id(), [](Cell& cell, M&& event) { handle_event<A>(cell, std::move(event)); }};
  }

  Id actor;
  void (*deliver)(Cell&, M&&);
};

}  // namespace troupe::detail
