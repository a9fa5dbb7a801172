#include "posix/spawn.hpp"

#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <string_view>

#include "posix/system_calls.hpp"

#ifndef __linux__
extern "C" char** environ;
#endif

namespace troupe::detail {
namespace {

void check_spawn_step(int error) {
  if (error != 0) throw std::system_error(error_from(error));
}

struct SpawnPlan {
  SpawnPlan() {
    check_spawn_step(::posix_spawn_file_actions_init(&actions));
    check_spawn_step(::posix_spawnattr_init(&attributes));
  }
  SpawnPlan(const SpawnPlan&) = delete;
  ~SpawnPlan() {
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
  }

  // A program would otherwise inherit what the host blocks or ignores, such as SIGPIPE.
  void reset_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    check_spawn_step(::posix_spawnattr_setsigmask(&attributes, &signals));
    sigfillset(&signals);
    sigdelset(&signals, SIGKILL);
    sigdelset(&signals, SIGSTOP);
    check_spawn_step(::posix_spawnattr_setsigdefault(&attributes, &signals));
    flags |= POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  }

  void connect_streams(const std::array<Handle, 3>& streams) {
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
      const Handle& stream = streams[number];
      if (!stream) continue;
      check_spawn_step(::posix_spawn_file_actions_adddup2(&actions, descriptor_of(stream), number));
    }
  }

  // Troupe's own descriptors close by themselves. This is for those of the host.
  void close_other_descriptors([[maybe_unused]] const std::array<Handle, 3>& streams) {
#if defined(__APPLE__)
    flags |= POSIX_SPAWN_CLOEXEC_DEFAULT;
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
      if (!streams[number]) ::posix_spawn_file_actions_addinherit_np(&actions, number);
    }
#elif defined(__FreeBSD__) || (defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34))
    check_spawn_step(::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1));
#endif
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
  short flags = 0;
};

/// Of several values for one name, only the last is kept.
std::vector<std::string> environment_for(const Launch& launch) {
  std::vector<std::string> entries;
  if (launch.inherits_environment && environ != nullptr) {
    for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  }
  for (const std::string& added : launch.added_environment) {
    const auto name = std::string_view{added}.substr(0, added.find('=') + 1);
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(name); });
    entries.push_back(added);
  }
  return entries;
}

std::vector<char*> null_ended_list(std::vector<std::string>& texts) {
  std::vector<char*> list(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), list.begin(), [](auto& text) { return text.data(); });
  return list;
}

}  // namespace

pid_t spawn_program(Launch& launch) {
  SpawnPlan plan;
  plan.reset_signals();
  plan.connect_streams(launch.streams);
  plan.close_other_descriptors(launch.streams);
  if (!launch.directory.empty()) {
    check_spawn_step(
        ::posix_spawn_file_actions_addchdir_np(&plan.actions, launch.directory.c_str()));
  }
  check_spawn_step(::posix_spawnattr_setflags(&plan.attributes, plan.flags));

  std::vector<std::string> environment = environment_for(launch);
  pid_t pid = 0;
  check_spawn_step(::posix_spawnp(&pid, launch.words.at(0).c_str(), &plan.actions, &plan.attributes,
                                  null_ended_list(launch.words).data(),
                                  null_ended_list(environment).data()));
  return pid;
}

}  // namespace troupe::detail
