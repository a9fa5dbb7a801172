cmake_minimum_required(VERSION 3.22...3.28)

include(cmake/ChooseCompiler.cmake)
project(troupe VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "C++20 actor framework for network services")
include(cmake/RequireCompiler.cmake)

option(TROUPE_SAMPLES "Build the samples and the chat service" ${PROJECT_IS_TOP_LEVEL})
option(TROUPE_BENCH "Build the benchmarks" OFF)
option(TROUPE_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/TopLevel.cmake)
endif()
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(timers)
add_subdirectory(core)
add_subdirectory(actors)
add_subdirectory(net)
add_subdirectory(sim)

if(TROUPE_SAMPLES)
  add_subdirectory(samples)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TROUPE_BENCH)
  add_subdirectory(bench)
endif()
