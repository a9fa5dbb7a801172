#include "linux/cgroup.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>

namespace troupe::detail {
namespace {

// "No quota" is -1 in version 1, and in version 2 "max", which does not read as a number.
std::optional<unsigned> quota_in_folder(const std::string& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  std::ifstream{folder + "/cpu.max"} >> quota >> period;
  std::ifstream{folder + "/cpu.cfs_quota_us"} >> quota;
  std::ifstream{folder + "/cpu.cfs_period_us"} >> period;
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>((quota + period - 1) / period);
}

}  // namespace

std::optional<unsigned> cgroup_core_quota(const std::string& root) {
  std::optional<unsigned> tightest;
  std::ifstream groups{root + "/proc/self/cgroup"};
  std::string id;
  std::string controllers;  // empty in version 2
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    const std::string mount =
        root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // A container may see its own group at the top of the mount, so missing folders are no error.
    for (;;) {
      if (const auto quota = quota_in_folder(mount + group)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
      const std::size_t slash = group.rfind('/');
      if (slash == std::string::npos) break;
      group.resize(slash);
    }
  }
  return tightest;
}

}  // namespace troupe::detail
