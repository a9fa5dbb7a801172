#pragma once

// The smallest header of fmt that has `fmt::format` and `fmt::print`. Before version 11, which
// brought base.h, that was core.h; format.h would add a fifth to a small program's compile time.
#if __has_include(<fmt/base.h>)
#include <fmt/format.h>
#else
#include <fmt/core.h>
#endif
