# conda-forge's newest GCC and libraries, which `./run test newest` installs. Those that it
# leaves out are the system's: see newest_conda_packages in ../packages.sh.

set(conda_prefix $ENV{HOME}/.cache/troupe/newest)
include(${CMAKE_CURRENT_LIST_DIR}/conda_gcc.cmake)
list(APPEND CMAKE_PREFIX_PATH ${conda_prefix})
