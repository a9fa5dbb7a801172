#pragma once

#include <optional>
#include <string>

namespace troupe::detail {

/// The tightest CPU quota on this process's control group and those above it, in cores, rounded up.
/// `root` goes before /proc and /sys.
std::optional<unsigned> cgroup_core_quota(const std::string& root);

}  // namespace troupe::detail
