include(${PROJECT_SOURCE_DIR}/cmake/Testing.cmake)

troupe_tests(timers ONCE LINK troupe::timers)
troupe_tests(core LINK troupe::core)
troupe_tests(actors LINK troupe::troupe)
troupe_tests(net LINK troupe::net)
if(NOT TROUPE_SANITIZE)
  troupe_tests(net_costs LINK troupe::net)
endif()
troupe_tests(sim ONCE LINK troupe::sim)
# Sanitizers have an allocator and threads of their own, which would be counted.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT TROUPE_SANITIZE)
  troupe_tests(costs LINK troupe::net)
endif()
if(TARGET troupe::cluster)
  troupe_tests(cluster ONCE LINK troupe::cluster RUNS remote_counter)
  target_compile_definitions(cluster_test_settings INTERFACE
    TROUPE_TESTS="${CMAKE_CURRENT_SOURCE_DIR}" TROUPE_PROGRAMS="$<TARGET_FILE_DIR:remote_counter>")
endif()
if(TARGET troupe-chat)
  troupe_tests(chat_sim ONCE LINK troupe_chat troupe::sim)
  include(chat/Tests.cmake)
endif()

troupe_compile_error_tests(compile_errors)
troupe_fuzz_tests(fuzz)

get_property(samples GLOBAL PROPERTY TROUPE_SELF_ENDING_SAMPLES)
foreach(sample IN LISTS samples)
  troupe_test_program(sample.${sample} ${sample})
endforeach()

find_program(TROUPE_PROMTOOL promtool)
if(TROUPE_PROMTOOL AND TARGET metrics AND NOT CMAKE_CROSSCOMPILING AND NOT WIN32)
  add_test(NAME promtool COMMAND bash -o pipefail -c
    "'$<TARGET_FILE:metrics>' | '${TROUPE_PROMTOOL}' check metrics")
endif()

# The manual's programs may use every feature, and one build of them is enough for each compiler.
if(NOT TROUPE_SANITIZE AND NOT CMAKE_CROSSCOMPILING AND TARGET troupe::cluster)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_subdirectory(docs)
  add_subdirectory(scripts)
endif()

# Only so that clang-tidy knows how to read them: packaging/check.sh builds these.
add_library(packaging_app OBJECT EXCLUDE_FROM_ALL packaging/app/actors.cpp packaging/app/sockets.cpp)
set_target_properties(packaging_app PROPERTIES UNITY_BUILD OFF)
target_link_libraries(packaging_app PRIVATE troupe::net)
