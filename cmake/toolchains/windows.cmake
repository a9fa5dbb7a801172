# Builds for Windows on Debian: Clang with MinGW-w64's headers and libraries, since MinGW's own GCC
# is too old. Programs are linked statically, and run under Wine.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET x86_64-w64-mingw32)
endforeach()
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)

file(GLOB mingw /usr/lib/gcc/x86_64-w64-mingw32/*-posix)
set(headers ${mingw}/include/c++)
# That libstdc++ keeps its thread-local variables in GCC's way.
set(CMAKE_CXX_FLAGS_INIT
    "-femulated-tls -nostdinc++ -isystem ${headers} -isystem ${headers}/x86_64-w64-mingw32")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld -static -pthread -L${mingw}")

set(CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
include(${CMAKE_CURRENT_LIST_DIR}/cross/search_rules.cmake)
