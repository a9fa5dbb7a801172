#pragma once

#include <cstdint>
#include <memory>

#include "troupe/actors/stage/inlet.hpp"

namespace troupe::detail {

/// The keys of one `Keyed` that have a `Recipient`. Equal keys share a target, which is how
/// recipients compare without knowing the key's type. For any thread.
class KeyTargets {
 public:
  KeyTargets();

  /// The target that is equal to `fresh`, or else `fresh` itself.
  std::shared_ptr<const KeyTarget> share(std::uint64_t hash, std::unique_ptr<KeyTarget> fresh,
                                         bool (*is_equal)(const KeyTarget&, const KeyTarget&));

 private:
  struct Table;
  std::shared_ptr<Table> table_;
};

}  // namespace troupe::detail
