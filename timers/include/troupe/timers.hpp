#pragma once

// Timers with no threads, no I/O and no runtime.

#include "troupe/timers/clock.hpp"
#include "troupe/timers/timer.hpp"
#include "troupe/timers/timer_group.hpp"
#include "troupe/timers/timers.hpp"
