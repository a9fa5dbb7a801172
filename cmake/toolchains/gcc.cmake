# GCC 13 or later: the system's if it has one, else conda-forge's, which `./run test gcc` installs.

find_program(system_gcc NAMES g++-15 g++-14 g++-13 NO_CACHE)
if(system_gcc)
  set(CMAKE_CXX_COMPILER ${system_gcc})
else()
  cmake_host_system_information(RESULT cpu QUERY OS_PLATFORM)
  set(CMAKE_CXX_COMPILER $ENV{HOME}/.cache/troupe/gcc13/bin/${cpu}-conda-linux-gnu-g++)
  # That compiler brings a C library of its own. Point it at the system's, which the system's other
  # libraries were built against.
  set(CMAKE_LIBRARY_ARCHITECTURE ${cpu}-linux-gnu)
  set(CMAKE_CXX_FLAGS_INIT
      "--sysroot=/ -idirafter /usr/include/${cpu}-linux-gnu -B/usr/lib/${cpu}-linux-gnu")
  set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath-link,/usr/lib/${cpu}-linux-gnu")
endif()
