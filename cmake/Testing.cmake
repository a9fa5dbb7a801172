# How the folders of tests/ become CTest tests.

if(NOT TARGET GTest::gmock)
  find_package(GTest REQUIRED)
endif()

# Parsing GoogleTest and the standard library is most of the time that a test file takes to compile.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
  set_target_properties(test_headers PROPERTIES UNITY_BUILD OFF CXX_COMPILER_LAUNCHER "")
  target_link_libraries(test_headers PRIVATE GTest::gmock fmt::fmt Threads::Threads)
  target_compile_options(test_headers PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  target_precompile_headers(test_headers PRIVATE
    <gmock/gmock.h> <gtest/gtest.h> <fmt/format.h> <chrono> <coroutine> <deque> <filesystem>
    <mutex> <random> <span> <thread> <unordered_map>)
endif()

# Gives a test program GoogleTest, precompiled where that is possible.
function(troupe_use_gtest target)
  target_link_libraries(${target} PRIVATE GTest::gmock GTest::gmock_main fmt::fmt Threads::Threads)
  if(TARGET test_headers)
    target_precompile_headers(${target} REUSE_FROM test_headers)
  endif()
endfunction()

if(WIN32)
  set(TROUPE_DRIVERS iocp)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(TROUPE_DRIVERS epoll poll)
else()
  set(TROUPE_DRIVERS poll)
endif()
if("kqueue" IN_LIST TROUPE_FEATURES)
  list(APPEND TROUPE_DRIVERS kqueue)
endif()
if("liburing" IN_LIST TROUPE_FEATURES)
  include(CheckSourceRuns)
  set(CMAKE_REQUIRED_LIBRARIES troupe_needs::liburing)
  check_source_runs(CXX [[
    #include <liburing.h>
    int main() { io_uring ring; return io_uring_queue_init(2, &ring, 0) != 0; }
  ]] TROUPE_KERNEL_ALLOWS_IO_URING)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(TROUPE_KERNEL_ALLOWS_IO_URING)
    list(APPEND TROUPE_DRIVERS io_uring)
  else()
    message(WARNING "This kernel or container refuses io_uring, so no test runs on that driver.")
  endif()
endif()

# troupe_test_on_drivers(<name> <command>...): one CTest test <name>.<driver> for each driver.
function(troupe_test_on_drivers name)
  foreach(driver IN LISTS TROUPE_DRIVERS)
    add_test(NAME ${name}.${driver} COMMAND ${ARGN})
    set_tests_properties(${name}.${driver} PROPERTIES ENVIRONMENT TROUPE_DRIVER=${driver} TIMEOUT 300)
  endforeach()
endfunction()

# A test that the program ends by itself, with status 0.
function(troupe_test_program name program)
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES TIMEOUT 60)
endfunction()

# troupe_tests(<folder> [ONCE] LINK <target>... [RUNS <program>...])
#
# Makes the program <folder>_tests, run on every driver unless ONCE, and a target test_<stem> for
# each <stem>_test.cpp alone. Other .cpp files in the folder go into all of them. RUNS names programs
# that the tests start; they are built first, into the same folder as the tests.
function(troupe_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ONCE" "" "LINK;RUNS")
  troupe_glob(sources ${folder}/*.cpp)
  set(tests ${sources})
  set(helpers ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER helpers EXCLUDE REGEX "_test\\.cpp$")

  set(settings ${folder}_test_settings)
  add_library(${settings} INTERFACE)
  target_include_directories(${settings} INTERFACE . support ${PROJECT_SOURCE_DIR}/${folder}/src)
  target_link_libraries(${settings} INTERFACE ${arg_LINK})
  # Tests in with_<name>/ may call that library, which a shared Troupe does not pass on to them.
  string(REGEX MATCHALL "/with_[a-z]+" needs "${sources}")
  list(REMOVE_DUPLICATES needs)
  list(TRANSFORM needs REPLACE "/with_(.*)" "$<TARGET_NAME_IF_EXISTS:troupe_needs::\\1>")
  target_link_libraries(${settings} INTERFACE ${needs})
  if(arg_RUNS)
    add_dependencies(${settings} ${arg_RUNS})
  endif()

  add_executable(${folder}_tests)
  troupe_add_sources(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE ${settings})
  troupe_use_gtest(${folder}_tests)
  if(arg_ONCE)
    add_test(NAME ${folder} COMMAND ${folder}_tests)
    set_tests_properties(${folder} PROPERTIES TIMEOUT 300)
  else()
    troupe_test_on_drivers(${folder} ${folder}_tests)
  endif()

  foreach(test IN LISTS tests)
    string(REGEX REPLACE "^.*/(.*)_test\\.cpp$" "\\1" stem ${test})
    if(TARGET test_${stem})
      set(stem ${folder}_${stem})
    endif()
    add_executable(test_${stem} EXCLUDE_FROM_ALL ${test} ${helpers})
    set_target_properties(test_${stem} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(test_${stem} PRIVATE ${settings})
    troupe_use_gtest(test_${stem})
  endforeach()
endfunction()

# Each file must fail to compile, with the text that its first line gives as `// error: TEXT`.
function(troupe_compile_error_tests folder)
  if(TROUPE_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  troupe_glob(sources ${folder}/*.cpp)
  set(folders "$<TARGET_PROPERTY:troupe_sim,INTERFACE_INCLUDE_DIRECTORIES>")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_test(NAME compile_error.${name} COMMAND ${CMAKE_COMMAND}
      -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}" "-DINCLUDES=${folders}"
      -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source}
      -P ${PROJECT_SOURCE_DIR}/cmake/ExpectCompileError.cmake)
  endforeach()
endfunction()

# Each <name>_fuzz.cpp is a libFuzzer program, run for a few seconds. Seeds go in <name>_corpus/.
function(troupe_fuzz_tests folder)
  if(NOT TROUPE_FUZZ)
    return()
  endif()
  troupe_glob(sources ${folder}/*_fuzz.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    troupe_program(${name} ${source})
    target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    target_include_directories(${name} PRIVATE . support ${PROJECT_SOURCE_DIR}/net/src)
    target_link_libraries(${name} PRIVATE troupe::net)

    string(REGEX REPLACE "_fuzz\\.cpp$" "_corpus" seeds ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    if(NOT IS_DIRECTORY ${seeds})
      set(seeds "")
    endif()
    set(found ${CMAKE_CURRENT_BINARY_DIR}/${name}_found)
    file(MAKE_DIRECTORY ${found})
    add_test(NAME ${name} COMMAND ${name} -max_total_time=3 -timeout=30 ${found} ${seeds})
    set_tests_properties(${name} PROPERTIES TIMEOUT 120)
  endforeach()
endfunction()
