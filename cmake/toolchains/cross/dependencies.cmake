# Lends a cross build those of the host's libraries that are only source, and so suit any system.

set(borrowed ${CMAKE_BINARY_DIR}/borrowed/include)
file(MAKE_DIRECTORY ${borrowed})
foreach(name fmt concurrentqueue boost utf8cpp)
  file(CREATE_LINK /usr/include/${name} ${borrowed}/${name} SYMBOLIC)
endforeach()
list(APPEND CMAKE_INCLUDE_PATH /include)

add_library(fmt::fmt INTERFACE IMPORTED GLOBAL)
target_include_directories(fmt::fmt INTERFACE ${borrowed})
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
set(TROUPE_INSTALL OFF)

if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(CMAKE_CXX_STANDARD 20)
  set(INSTALL_GTEST OFF)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
endif()
