#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "troupe/troupe.hpp"

namespace aids {

/// Long enough for a heavily loaded machine. A test that waits this long has failed.
inline constexpr std::chrono::seconds patience{60};

/// What happened, in order. Copies share it, and any thread may add to it.
class Journal {
 public:
  void add(std::string entry) const {
    const std::lock_guard lock{state_->mutex};
    state_->entries.push_back(std::move(entry));
  }

  [[nodiscard]] std::vector<std::string> entries() const {
    const std::lock_guard lock{state_->mutex};
    return state_->entries;
  }

 private:
  struct State {
    std::mutex mutex;
    std::vector<std::string> entries;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// Adds an entry to a journal when it is destroyed.
class Farewell {
 public:
  Farewell(Journal journal, std::string entry)
      : journal_(std::move(journal)), entry_(std::move(entry)) {}
  Farewell(const Farewell&) = delete;
  ~Farewell() { journal_.add(entry_); }

 private:
  Journal journal_;
  std::string entry_;
};

/// Keeps the log to itself while it lives.
class CapturedLog {
 public:
  CapturedLog() : former_(troupe::log::set_sink(std::make_shared<Sink>(journal_))) {}
  CapturedLog(const CapturedLog&) = delete;
  ~CapturedLog() { troupe::log::set_sink(former_); }

  [[nodiscard]] std::vector<std::string> lines() const { return journal_.entries(); }

 private:
  struct Sink : troupe::log::Sink {
    explicit Sink(Journal into) : journal(std::move(into)) {}
    void write(const troupe::log::Entry& entry) override { journal.add(std::string{entry.text}); }
    Journal journal;
  };

  Journal journal_;
  std::shared_ptr<troupe::log::Sink> former_;
};

/// The message of the `E` that awaiting throws, or "no exception".
template <class E, troupe::Awaitable A>
troupe::Task<std::string> error_from(A awaitable) {
  try {
    static_cast<void>(co_await std::move(awaitable));
  } catch (const E& error) {
    co_return error.what();
  }
  co_return "no exception";
}

}  // namespace aids
