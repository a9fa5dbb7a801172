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
if(TARGET ws_echo AND UNIX)
  # The first Python on the PATH may not be the one that the system's package is for.
  find_program(TROUPE_WEBSOCKETS_PYTHON python3 HINTS /usr/bin REQUIRED)
  troupe_program(web_peer web_peer.cpp)
  troupe_test_on_drivers(scripts.web ${TROUPE_WEBSOCKETS_PYTHON} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/web_test.py $<TARGET_FILE_DIR:web_peer>)
endif()
if(TROUPE_LINKAGE STREQUAL "SHARED" AND TROUPE_INSTALL AND TARGET troupe-chat
   AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_test(NAME scripts.shared_install COMMAND ${CMAKE_COMMAND} -E env
    CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}" "LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}"
    ${PROJECT_SOURCE_DIR}/tests/packaging/shared.sh ${PROJECT_BINARY_DIR}
    ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} ${fmt_DIR})
endif()
