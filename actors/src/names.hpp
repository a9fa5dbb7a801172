#pragma once

#include <functional>
#include <map>
#include <memory>
#include <shared_mutex>
#include <string>

namespace troupe::detail {

struct Registration;

/// The names of one runtime.
struct NameRegistry {
  std::shared_mutex mutex;
  std::map<std::string, std::shared_ptr<Registration>, std::less<>> by_name;
};

}  // namespace troupe::detail
