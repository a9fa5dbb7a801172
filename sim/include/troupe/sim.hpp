#pragma once

// Deterministic simulation. The helper for GoogleTest is in <troupe/sim/gtest.hpp>.

#include "troupe/sim/control.hpp"
#include "troupe/sim/probe.hpp"
#include "troupe/sim/seeds.hpp"
#include "troupe/sim/simulate.hpp"
#include "troupe/troupe.hpp"
