#include "linux/cgroup.hpp"

#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "troupe/core/platform.hpp"

namespace {
namespace cgroup_test {

class CoreQuota : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const char* name, const char* text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream{root_ / name} << text;
  }
  std::optional<unsigned> quota() const { return troupe::detail::cgroup_core_quota(root_); }

 private:
  std::filesystem::path root_ = testing::TempDir() + "troupe-cgroup-" + std::to_string(::getpid());
};

TEST_F(CoreQuota, IsTheTightestAboveTheGroupRoundedUp) {
  EXPECT_EQ(quota(), std::nullopt);
  write("proc/self/cgroup", "0::/pod/app\n");
  write("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
  EXPECT_EQ(quota(), std::nullopt);
  write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  write("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
  EXPECT_EQ(quota(), 2U);
}

TEST_F(CoreQuota, IsFoundInAVersionOneContainer) {
  write("proc/self/cgroup", "5:cpuset:/docker/abc\n4:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(quota(), std::nullopt);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(quota(), 2U);
}

TEST(UsableCores, HonourAffinity) {
  std::thread{[] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(::sched_getcpu(), &one);
    ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(troupe::usable_cores(), 1U);
  }}.join();
}

}  // namespace cgroup_test
}  // namespace
