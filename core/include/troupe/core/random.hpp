#pragma once

#include <cstdint>
#include <limits>

#include "troupe/timers/clock.hpp"

namespace troupe {

/// A small, quick generator (SplitMix64) that is no good for secrets. It suits `<random>` and
/// `std::shuffle`, but only its own members give the same values with every standard library.
class Random {
 public:
  using result_type = std::uint64_t;

  constexpr explicit Random(std::uint64_t seed) : state_(seed) {}

  static constexpr std::uint64_t min() { return 0; }
  static constexpr std::uint64_t max() { return std::numeric_limits<std::uint64_t>::max(); }

  std::uint64_t operator()() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// From 0 to `count - 1`, each as likely. Throws `Misuse` if `count` is zero.
  std::uint64_t below(std::uint64_t count);
  /// From `least` to `most`, both included. Throws `Misuse` if they are the wrong way round.
  Duration between(Delay least, Delay most);
  /// True with that probability: never at 0, always at 1.
  bool chance(double probability) {
    return static_cast<double>((*this)() >> 11) * 0x1p-53 < probability;
  }

 private:
  std::uint64_t state_;
};

/// This thread's generator. The system seeds it, except under simulation, where the seed does.
Random& random_source();

}  // namespace troupe
