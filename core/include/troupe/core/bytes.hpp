#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace troupe {

namespace detail {

/// A reference count, followed in memory by `capacity` bytes.
struct ByteBlock {
  std::atomic<std::size_t> references;
  std::size_t capacity;

  static ByteBlock* make(std::size_t min_capacity);
  void release() noexcept;
  char* bytes() noexcept { return reinterpret_cast<char*>(this + 1); }
};

}  // namespace detail

/// An immutable run of bytes. Copies and slices share one block, may be used on any thread, and
/// each keeps the whole block alive.
class Bytes {
 public:
  Bytes() = default;
  /// Copies `bytes`.
  explicit Bytes(std::string_view bytes);

  Bytes(const Bytes& other) noexcept : block_(other.block_), view_(other.view_) {
    if (block_ != nullptr) block_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Bytes(Bytes&& other) noexcept
      : block_(std::exchange(other.block_, nullptr)), view_(std::exchange(other.view_, {})) {}
  Bytes& operator=(Bytes other) noexcept {
    std::swap(block_, other.block_);
    std::swap(view_, other.view_);
    return *this;
  }
  ~Bytes() {
    if (block_ != nullptr) block_->release();
  }

  const char* data() const noexcept { return view_.data(); }
  std::size_t size() const noexcept { return view_.size(); }
  bool empty() const noexcept { return view_.empty(); }
  auto begin() const noexcept { return view_.begin(); }
  auto end() const noexcept { return view_.end(); }
  char operator[](std::size_t index) const noexcept { return view_[index]; }

  /// Valid while this object, or a copy of it, lives.
  std::string_view view() const noexcept { return view_; }
  std::string to_string() const { return std::string{view_}; }

  /// Like `substr`, without copying. Throws std::out_of_range if `offset` is past the end.
  Bytes slice(std::size_t offset, std::size_t count = std::string_view::npos) const {
    Bytes part = *this;
    part.view_ = view_.substr(offset, count);
    return part;
  }

  /// Narrows this object alone. `count` is at most `size()`.
  void remove_prefix(std::size_t count) noexcept { view_.remove_prefix(count); }

  friend bool operator==(const Bytes& a, const Bytes& b) noexcept { return a.view_ == b.view_; }
  friend bool operator==(const Bytes& a, std::string_view b) noexcept { return a.view_ == b; }

 private:
  friend class ByteBuffer;
  Bytes(detail::ByteBlock* block, std::string_view view) noexcept : block_(block), view_(view) {}

  detail::ByteBlock* block_ = nullptr;
  std::string_view view_;
};

/// Bytes under construction, or a queue of them: append at the back, take from the front. What is
/// taken is shared rather than copied. It belongs to one thread, and holds no memory once emptied.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  ByteBuffer(ByteBuffer&&) = default;
  ByteBuffer& operator=(ByteBuffer&&) = default;

  std::size_t size() const noexcept { return bytes_.size(); }
  bool empty() const noexcept { return bytes_.empty(); }
  /// Valid until the next change.
  std::string_view view() const noexcept { return bytes_.view(); }

  /// What it holds now, without removing or copying it.
  const Bytes& bytes() const noexcept { return bytes_; }

  /// `bytes` must not point into this buffer.
  void append(std::string_view bytes);

  /// Room for at least `count` more bytes. Fill some of it, then `commit` that many.
  char* prepare(std::size_t count);
  void commit(std::size_t count) noexcept { bytes_.view_ = {bytes_.data(), size() + count}; }

  /// Removes everything, or the first `count` bytes.
  Bytes take() noexcept { return std::move(bytes_); }
  Bytes take(std::size_t count);
  void discard(std::size_t count) noexcept;

 private:
  Bytes bytes_;
};

}  // namespace troupe
