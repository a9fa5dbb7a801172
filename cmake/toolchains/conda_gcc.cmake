# Uses the GCC that conda-forge has put in `conda_prefix`.

cmake_host_system_information(RESULT cpu QUERY OS_PLATFORM)
set(CMAKE_CXX_COMPILER ${conda_prefix}/bin/${cpu}-conda-linux-gnu-g++)
# That compiler brings a C library of its own. Point it at the system's, which the system's other
# libraries were built against.
set(CMAKE_LIBRARY_ARCHITECTURE ${cpu}-linux-gnu)
set(CMAKE_CXX_FLAGS_INIT
    "--sysroot=/ -idirafter /usr/include/${cpu}-linux-gnu -B/usr/lib/${cpu}-linux-gnu")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath-link,/usr/lib/${cpu}-linux-gnu")
