# A user's project. With TROUPE_URL it fetches Troupe; without, it finds the installed package.
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)

# All that Troupe might change for its host.
function(describe_settings result)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(link_options LINK_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  set(text "${options} ${link_options} ${definitions}")
  foreach(name BUILD_TESTING CMAKE_BUILD_TYPE CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_EXTENSIONS
          CMAKE_CXX_FLAGS CMAKE_CXX_STANDARD CMAKE_EXE_LINKER_FLAGS CMAKE_EXPORT_COMPILE_COMMANDS
          CMAKE_MODULE_PATH CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_UNITY_BUILD)
    string(APPEND text " ${name}=${${name}}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

describe_settings(before)
if(TROUPE_URL)
  include(FetchContent)
  FetchContent_Declare(troupe GIT_REPOSITORY ${TROUPE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(troupe)
else()
  find_package(troupe 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()
describe_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Troupe changed its host's settings from\n${before}\nto\n${after}")
endif()

add_executable(actors actors.cpp)
target_link_libraries(actors PRIVATE troupe::troupe)

if("net" IN_LIST COMPONENTS)
  add_executable(sockets sockets.cpp)
  target_link_libraries(sockets PRIVATE troupe::net)
endif()
