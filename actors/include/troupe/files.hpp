#pragma once

// Everything in <troupe/troupe.hpp>, and files. They are apart because <filesystem> is slow to
// compile.

#include "troupe/core/files.hpp"
#include "troupe/troupe.hpp"
