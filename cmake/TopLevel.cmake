# Settings for Troupe built on its own. As a subproject it leaves all of these to its host.

option(BUILD_TESTING "Build the tests" ON)
option(TROUPE_WERROR "Treat warnings in Troupe's own code as errors" OFF)
option(TROUPE_FUZZ "Build the libFuzzer programs (Clang only)" OFF)
option(CMAKE_UNITY_BUILD "Compile the sources of each folder in batches" ON)
set(TROUPE_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# In a unity build GCC takes every source for a header, and so objects to file-local types in frames.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
if(TROUPE_WERROR)
  add_compile_options(-Werror)
endif()

if(TROUPE_SANITIZE)
  add_compile_options(-fsanitize=${TROUPE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TROUPE_SANITIZE})
endif()

find_program(TROUPE_CCACHE ccache)
if(TROUPE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With a base folder, all checkouts share what is cached.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros ${TROUPE_CCACHE})
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=lld TROUPE_LLD_WORKS)
  if(TROUPE_LLD_WORKS)
    add_link_options(-fuse-ld=lld)
  endif()
endif()
