# GCC 13 or later: the system's if it has one, else conda-forge's, which `./run test gcc` installs.

find_program(system_gcc NAMES g++-16 g++-15 g++-14 g++-13 NO_CACHE)
if(system_gcc)
  set(CMAKE_CXX_COMPILER ${system_gcc})
else()
  set(conda_prefix $ENV{HOME}/.cache/troupe/gcc13)
  include(${CMAKE_CURRENT_LIST_DIR}/conda_gcc.cmake)
endif()
