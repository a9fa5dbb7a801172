#include "troupe/core/log.hpp"

#include <fmt/chrono.h>

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "troupe/core/shard/host_process.hpp"
#include "troupe/core/shard/parts.hpp"

namespace troupe::log {
namespace {

constexpr std::size_t max_text_bytes = 16 * 1024;

struct Output {
  std::mutex mutex;
  std::shared_ptr<Sink> sink;
};

Output& output() {
  // Never destroyed, since threads may log while the program exits.
  static Output* instance = nullptr;
  [[maybe_unused]] static const bool is_made = [] {
    instance = new Output;
    // A thread that the child does not have may hold the lock.
    detail::call_in_forked_children([] { std::construct_at(&instance->mutex); });
    return true;
  }();
  return *instance;
}

std::atomic<Level> least_level = Level::info;

// Users' text can then neither forge an entry nor drive a terminal.
std::string as_one_line(std::string_view text) {
  std::string line;
  unsigned char previous = 0;
  for (const char character : text.substr(0, max_text_bytes)) {
    const auto byte = static_cast<unsigned char>(character);
    if (previous == 0xc2 && byte >= 0x80 && byte <= 0x9f) {
      line.pop_back();
      line += fmt::format("\\u{:04x}", byte);
    } else if (byte == '\n') {
      line += "\\n";
    } else if ((byte < 0x20 && byte != '\t') || byte == 0x7f) {
      line += fmt::format("\\x{:02x}", byte);
    } else {
      line += character;
    }
    previous = byte;
  }
  if (text.size() > max_text_bytes) line += fmt::format("... ({} bytes in all)", text.size());
  return line;
}

void write_to_standard_error(const Entry& entry) {
  const auto time = std::chrono::system_clock::now();
  const auto millisecond = time.time_since_epoch() / std::chrono::milliseconds{1} % 1000;
  const std::string shard = entry.shard ? fmt::format(" shard {}", *entry.shard) : "";
  const std::string line = fmt::format("{:%FT%T}.{:03}Z {}{}{}{}: {}\n",
                                       fmt::gmtime(std::chrono::system_clock::to_time_t(time)),
                                       millisecond, to_string(entry.level), shard,
                                       entry.actor.empty() ? "" : " ", entry.actor, entry.text);
  detail::write_standard_error(line);
}

}  // namespace

std::string_view to_string(Level level) {
  constexpr std::array names{"debug", "info", "warning", "error", "off"};
  return names.at(static_cast<std::size_t>(level));
}

std::shared_ptr<Sink> set_sink(std::shared_ptr<Sink> sink) {
  const std::lock_guard lock{output().mutex};
  return std::exchange(output().sink, std::move(sink));
}

void set_level(Level least) { least_level.store(least, std::memory_order_relaxed); }

bool is_enabled(Level level) { return level >= least_level.load(std::memory_order_relaxed); }

void write(Level level, fmt::string_view format, fmt::format_args args) noexcept try {
  const std::string text = as_one_line(fmt::vformat(format, args));
  Entry entry{.level = level, .text = text};
  if (detail::here->shard_count != 0) {
    entry.shard = this_shard();
    entry.actor = detail::here->resident->running_name();
  }
  const std::lock_guard lock{output().mutex};
  if (output().sink) {
    output().sink->write(entry);
  } else {
    write_to_standard_error(entry);
  }
} catch (const std::exception& failure) {
  for (const char* part : {"a log entry was lost: ", failure.what(), "\n"})
    detail::write_standard_error(part);
}

}  // namespace troupe::log
