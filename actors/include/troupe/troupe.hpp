#pragma once

// Actors, time and the blocking pool. Sockets are in <troupe/net.hpp>.

#if defined(__clang__) ? __clang_major__ < 17 && !defined(__apple_build_version__) : __GNUC__ < 13
#error "Troupe needs GCC 13+ or Clang 17+. On Debian 12: apt install clang-19, and use clang++-19."
#endif

#include "troupe/actors/actor.hpp"
#include "troupe/actors/keyed.hpp"
#include "troupe/actors/names.hpp"
#include "troupe/actors/recipient.hpp"
#include "troupe/actors/ref.hpp"
#include "troupe/actors/runtime.hpp"
#include "troupe/actors/spawn.hpp"
#include "troupe/actors/supervise.hpp"
#include "troupe/actors/topic.hpp"
#include "troupe/actors/workers.hpp"
#include "troupe/core/blocking.hpp"
#include "troupe/core/blocking_object.hpp"
#include "troupe/core/bytes.hpp"
#include "troupe/core/condition.hpp"
#include "troupe/core/errors.hpp"
#include "troupe/core/format.hpp"
#include "troupe/core/log.hpp"
#include "troupe/core/one_shot.hpp"
#include "troupe/core/random.hpp"
#include "troupe/core/shutdown_signal.hpp"
#include "troupe/core/sleep.hpp"
#include "troupe/core/task.hpp"
#include "troupe/core/timeout.hpp"
#include "troupe/core/when.hpp"
#include "troupe/timers/timer_group.hpp"
