#pragma once

#include <compare>
#include <cstdint>

namespace troupe {

/// Names one actor for good: no other has the same id, even in a later runtime of the process.
/// The default id names nobody.
class Id {
 public:
  static constexpr unsigned generation_bits = 28;
  static constexpr unsigned slot_bits = 24;
  static constexpr unsigned port_bits = 12;
  static constexpr unsigned shard_bits = 8;  ///< the low bits of the port; the rest name a runtime

  constexpr Id() = default;
  constexpr explicit Id(std::uint64_t bits) : bits_(bits) {}
  constexpr explicit Id(std::uint32_t port, std::uint32_t slot, std::uint32_t generation)
      : bits_(std::uint64_t{port} << (slot_bits + generation_bits) |
              std::uint64_t{generation} << slot_bits | slot) {}

  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }
  /// The number of its shard among those of all runtimes in the process.
  [[nodiscard]] constexpr std::uint32_t port() const { return field(64 - port_bits, port_bits); }
  [[nodiscard]] constexpr unsigned shard() const { return field(64 - port_bits, shard_bits); }
  [[nodiscard]] constexpr std::uint32_t slot() const { return field(0, slot_bits); }
  [[nodiscard]] constexpr std::uint32_t generation() const {
    return field(slot_bits, generation_bits);
  }

  constexpr explicit operator bool() const { return bits_ != 0; }
  constexpr auto operator<=>(const Id&) const = default;

 private:
  [[nodiscard]] constexpr std::uint32_t field(unsigned shift, unsigned width) const {
    return static_cast<std::uint32_t>(bits_ >> shift) & ((1U << width) - 1);
  }

  std::uint64_t bits_ = 0;
};

inline constexpr unsigned max_shards = 1U << Id::shard_bits;

}  // namespace troupe
