#pragma once

#include <chrono>

#include "load/crew.hpp"

namespace chat::load {

/// Connects, talks for `length`, and prints a report. It returns whether every message reached
/// everyone in its room, in one order, and throws if the clients could not connect.
troupe::Task<bool> run_trial(Plan plan, std::chrono::duration<double> length);

}  // namespace chat::load
