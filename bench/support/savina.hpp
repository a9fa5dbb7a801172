// The parts of the Savina workloads that are not messaging, shared by the C++ contenders.
#pragma once

#include <deque>
#include <utility>

#include "workload.hpp"

namespace bench {

// Two of a colour keep it, and two of different colours both take the third.
inline Count mix_colours(Count one, Count other) { return (6 - one - other) % 3; }

// A bit for each fork that a seat needs.
inline Count forks_of(Count seat, Count seats) {
  return (Count{1} << seat) | (Count{1} << ((seat + 1) % seats));
}

// Payer and payee. Money only goes to a later account, so no two wait for each other.
inline std::pair<Count, Count> pick_accounts(Random& random, Count accounts) {
  const Count payer = random.below(accounts - 1);
  return {payer, payer + 1 + random.below(accounts - 1 - payer)};
}

// Decides who gets each item and when a producer may go on. The callbacks send the messages:
// `give(consumer, item)` and `resume(producer)`.
template <typename Producer, typename Consumer>
class BoundedBuffer {
 public:
  // Each producer starts with one place promised to it.
  explicit BoundedBuffer(Arguments args) : room_(args["places"] - args["actors"]) {}

  void put(Producer producer, Count item, auto give, auto resume) {
    if (idle_.empty()) {
      items_.push_back(item);
      if (room_ == 0) return paused_.push_back(std::move(producer));
      --room_;
    } else {
      give(idle_.back(), item);
      idle_.pop_back();
    }
    resume(producer);
  }

  void take(Consumer consumer, auto give, auto resume) {
    if (items_.empty()) return idle_.push_back(std::move(consumer));
    give(consumer, items_.front());
    items_.pop_front();
    if (paused_.empty()) {
      ++room_;
    } else {
      resume(paused_.back());
      paused_.pop_back();
    }
  }

 private:
  Count room_;
  std::deque<Count> items_;
  std::vector<Producer> paused_;
  std::vector<Consumer> idle_;
};

}  // namespace bench
