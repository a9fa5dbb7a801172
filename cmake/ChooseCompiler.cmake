# Built on its own with no compiler chosen, Troupe takes one from PATH that is known to be good: the
# system's default may be GCC 12, which RequireCompiler.cmake refuses.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux"
   AND NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE
   AND NOT DEFINED ENV{CXX} AND NOT DEFINED ENV{CMAKE_TOOLCHAIN_FILE})
  find_program(good_compiler NO_CACHE
               NAMES clang++-19 clang++-20 clang++-21 clang++-22 clang++-23 clang++-18 clang++-17
                     g++-16 g++-15 g++-14 g++-13)
  if(good_compiler)
    set(CMAKE_CXX_COMPILER ${good_compiler})
  endif()
endif()
