# Compiles the libraries for macOS on arm64 with zig, which brings Clang and that system's headers.
# `./run test macos` installs it.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(zig $ENV{HOME}/.cache/troupe/zig/bin/zig)
set(CMAKE_CXX_COMPILER ${zig} c++ -target aarch64-macos)
set(CMAKE_CXX_FLAGS_INIT "-g0 -fno-sanitize=undefined")  # zig turns both on by itself
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_USER_MAKE_RULES_OVERRIDE_CXX ${CMAKE_CURRENT_LIST_DIR}/cross/zig_archives.cmake)
set(CMAKE_INSTALL_NAME_TOOL false)  # CMake insists on one, though only shared libraries use it

include(${CMAKE_CURRENT_LIST_DIR}/cross/search_rules.cmake)
