#include "troupe/core/random.hpp"

#include <bit>
#include <random>

#include "troupe/timers/misuse.hpp"

namespace troupe {

std::uint64_t Random::below(std::uint64_t count) {
  if (count == 0) throw Misuse("Random::below(0) has nothing to choose from");
  const std::uint64_t mask = max() >> std::countl_zero((count - 1) | 1);
  std::uint64_t value = count;
  while (value >= count) value = (*this)() & mask;
  return value;
}

Duration Random::between(Delay least, Delay most) {
  if (least.length() > most.length()) throw Misuse("Random::between takes the shorter time first");
  const auto spread = static_cast<std::uint64_t>((most.length() - least.length()).count());
  return least.length() + Duration{static_cast<Duration::rep>(below(spread + 1))};
}

Random& random_source() {
  thread_local Random source = [] {
    std::random_device system;
    return Random{std::uint64_t{system()} << 32 | system()};
  }();
  return source;
}

}  // namespace troupe
