#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace chat::load {

/// Latencies in fixed memory, to within about 3%.
class Histogram {
 public:
  void add(std::chrono::microseconds latency) {
    const auto value =
        static_cast<std::uint32_t>(std::clamp<std::int64_t>(latency.count(), 0, UINT32_MAX));
    const int shift = std::max(static_cast<int>(std::bit_width(value)), kept_bits) - kept_bits;
    ++counts_[(shift << kept_bits) + (value >> shift)];
    ++total_;
  }

  void merge(const Histogram& other) {
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
    total_ += other.total_;
  }

  /// The latency that this share of all do not exceed, rounded up.
  std::chrono::duration<double, std::milli> quantile(double share) const {
    std::uint64_t seen = 0;
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      seen += counts_[i];
      if (seen > 0 && static_cast<double>(seen) >= share * static_cast<double>(total_)) {
        return std::chrono::microseconds{(i % (1U << kept_bits) + 1) << (i >> kept_bits)};
      }
    }
    return {};
  }

 private:
  static constexpr int kept_bits = 6;

  std::array<std::uint64_t, (32 - kept_bits + 1) << kept_bits> counts_{};
  std::uint64_t total_ = 0;
};

}  // namespace chat::load
