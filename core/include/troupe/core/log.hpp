#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "troupe/core/format.hpp"

namespace troupe::log {

enum class Level : std::uint8_t { debug, info, warning, error, off };

std::string_view to_string(Level level);

/// The views are valid during the sink's call only.
struct Entry {
  Level level;
  std::optional<unsigned> shard;
  std::string_view actor;  ///< its type's name; empty outside an actor
  std::string_view text;   ///< one line: control characters are escaped
};

/// Gets entries one at a time, on the thread that logs. It must not log.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(const Entry& entry) = 0;
};

/// For the whole process. Null means standard error, the default. Returns the former sink.
std::shared_ptr<Sink> set_sink(std::shared_ptr<Sink> sink);
/// For the whole process. The default is `info`.
void set_level(Level least);
bool is_enabled(Level level);

void write(Level level, fmt::string_view format, fmt::format_args args) noexcept;

template <Level level>
struct Logger {
  template <class... Args>
  void operator()(fmt::format_string<const Args&...> format, const Args&... args) const {
#if FMT_VERSION >= 100000
    const fmt::string_view text = format.get();
#else
    const fmt::string_view text = format;  // which fmt 12.2 deprecates
#endif
    if (is_enabled(level)) write(level, text, fmt::make_format_args(args...));
  }
};

/// Call them as `fmt::print` is called, from any thread.
inline constexpr Logger<Level::debug> debug;
inline constexpr Logger<Level::info> info;
inline constexpr Logger<Level::warning> warning;
inline constexpr Logger<Level::error> error;

}  // namespace troupe::log
