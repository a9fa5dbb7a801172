set(python ${Python3_EXECUTABLE} -B)
add_test(NAME scripts.packages COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/packages_test.py)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND Python3_VERSION VERSION_GREATER_EQUAL 3.11)
  add_test(NAME scripts.bench_harness
           COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/bench_harness_test.py)
endif()
if(TARGET proxy AND UNIX)
  troupe_test_on_drivers(scripts.socket_samples ${python}
    ${CMAKE_CURRENT_SOURCE_DIR}/socket_samples_test.py $<TARGET_FILE:echo> $<TARGET_FILE:proxy>)
endif()
