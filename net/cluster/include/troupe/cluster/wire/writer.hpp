#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace troupe::cluster::wire {

/// How deep arrays and maps may nest, the frame included.
inline constexpr unsigned max_depth = 32;

/// Appends MessagePack to a string.
class Writer {
 public:
  explicit Writer(std::string& output) : output_(output) {}

  void nil();
  void boolean(bool value);
  void integer(std::int64_t value);
  void natural(std::uint64_t value);
  void real(double value);
  void text(std::string_view value);
  void binary(std::string_view value);

  /// Each is followed by its items, then by `end`. They throw `LimitReached` past `max_depth`.
  void begin_array(std::size_t count);
  void begin_map(std::size_t count);
  void end() { --depth_; }

 private:
  void descend();

  std::string& output_;
  unsigned depth_ = 0;
};

}  // namespace troupe::cluster::wire
