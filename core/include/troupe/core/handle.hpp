#pragma once

#include <cstdint>
#include <utility>

namespace troupe {

/// A descriptor, a Windows handle, or whatever else a driver uses to name something open.
using NativeHandle = std::intptr_t;

enum class HandleKind : std::uint8_t {
  listener,
  stream,
  datagram,
  pipe,     ///< also a terminal or a file: bytes that do not come from a socket
  foreign,  ///< another library does its I/O; the driver only says when it is ready
};

/// Owns an open socket or pipe that no driver is attached to yet, so it may move to another shard.
/// It can be destroyed on any thread.
class Handle {
 public:
  using Closer = void (*)(NativeHandle) noexcept;

  Handle() = default;
  /// With no `closer` the handle is borrowed, and stays open.
  Handle(NativeHandle native, HandleKind kind, Closer closer = nullptr) noexcept
      : native_(native), closer_(closer), kind_(kind) {}
  Handle(Handle&& other) noexcept
      : native_(std::exchange(other.native_, none)),
        closer_(std::exchange(other.closer_, nullptr)),
        kind_(other.kind_) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(native_, other.native_);
    std::swap(closer_, other.closer_);
    std::swap(kind_, other.kind_);
    return *this;
  }
  ~Handle() {
    if (closer_ != nullptr) closer_(native_);
  }

  explicit operator bool() const noexcept { return native_ != none; }
  NativeHandle native() const noexcept { return native_; }
  HandleKind kind() const noexcept { return kind_; }

  /// Gives up ownership without closing.
  NativeHandle release() noexcept {
    closer_ = nullptr;
    return std::exchange(native_, none);
  }

 private:
  static constexpr NativeHandle none = -1;

  NativeHandle native_ = none;
  Closer closer_ = nullptr;
  HandleKind kind_ = HandleKind::stream;
};

}  // namespace troupe
