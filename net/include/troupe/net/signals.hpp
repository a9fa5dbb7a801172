#pragma once

#include <csignal>
#include <initializer_list>

#include "troupe/core/task.hpp"
#include "troupe/net/source_ref.hpp"

namespace troupe::net {

struct Signal {
  int number = 0;
};

/// Catches signals while it lives; then they have their former handlers back. Every object that
/// names a signal hears of it. The system may merge repeats that come close together.
class Signals {
 public:
  Signals() = default;
  /// Throws std::system_error for one that cannot be caught.
  Signals(std::initializer_list<int> numbers);

  /// Sends each `Signal` to `actor`, which is on this shard, even while it is overloaded.
  template <class A>
  void read(Ref<A> actor) {
    set_reader(detail::Addressee<Signal>::of(actor));
  }
  /// Instead of `read`: the next one. Cancelling it loses nothing.
  Task<Signal> receive();

 private:
  void set_reader(detail::Addressee<Signal> reader);

  detail::SourceRef source_;
};

}  // namespace troupe::net
