#pragma once

#include <utility>

namespace troupe::detail {

class Stream;

/// Keeps the state of a connection in memory, though not the connection open. For any thread.
class StreamRef {
 public:
  StreamRef() = default;
  explicit StreamRef(Stream* stream) noexcept;
  StreamRef(const StreamRef& other) noexcept : StreamRef(other.stream_) {}
  StreamRef(StreamRef&& other) noexcept : stream_(std::exchange(other.stream_, nullptr)) {}
  StreamRef& operator=(StreamRef other) noexcept {
    std::swap(stream_, other.stream_);
    return *this;
  }
  ~StreamRef() {
    if (stream_ != nullptr) release();
  }

  explicit operator bool() const noexcept { return stream_ != nullptr; }
  Stream* operator->() const noexcept { return stream_; }
  Stream& operator*() const noexcept { return *stream_; }

 private:
  void release() noexcept;

  Stream* stream_ = nullptr;
};

}  // namespace troupe::detail
