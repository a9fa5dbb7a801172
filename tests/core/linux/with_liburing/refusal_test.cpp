#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <system_error>
#include <thread>

#include "troupe/core/driver.hpp"

namespace {
namespace refusal {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// As a container's profile does, but for the calling thread alone.
bool forbid_io_uring() {
  std::array<sock_filter, 4> rules{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{rules.size(), rules.data()};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

TEST(IoUring, SaysWhyAContainerRefusesItAndWhatWorksThere) {
  std::thread{[] {
    if (!forbid_io_uring()) GTEST_SKIP() << "this kernel has no seccomp filters";
    EXPECT_THAT([] { troupe::make_driver(troupe::DriverKind::io_uring); },
                ::testing::ThrowsMessage<std::system_error>(
                    AllOf(HasSubstr("seccomp"), HasSubstr("epoll"))));
    EXPECT_NE(troupe::make_driver(troupe::DriverKind::epoll), nullptr);
  }}.join();
}

}  // namespace refusal
}  // namespace
