# Each folder but harness/, rows/ and support/ is one program, bench_<folder>. A peer whose library
# is missing is left out.

add_library(bench_support OBJECT support/workload.cpp)
target_include_directories(bench_support PUBLIC support)
target_link_libraries(bench_support PUBLIC Threads::Threads)
target_compile_definitions(bench_support PRIVATE
  BENCH_REPOSITORY="${PROJECT_SOURCE_DIR}" BENCH_COMPILER="${CMAKE_CXX_COMPILER}")

# The TLS rows' key and certificate, in one file.
set(identity ${CMAKE_CURRENT_BINARY_DIR}/identity.pem)
if(TARGET troupe_needs::openssl)
  if(NOT EXISTS ${identity})
    execute_process(COMMAND openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost
      -keyout ${identity} -out ${identity} ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  endif()
  target_compile_definitions(bench_support INTERFACE BENCH_TLS_IDENTITY="${identity}")
endif()

function(bench_program name)
  troupe_glob(sources ${name}/*.cpp)
  add_executable(bench_${name})
  troupe_add_sources(bench_${name} ${sources})
  target_link_libraries(bench_${name} PRIVATE bench_support ${ARGN})
  if(sources MATCHES with_openssl)
    target_link_libraries(bench_${name} PRIVATE troupe_needs::openssl)
  endif()
endfunction()

bench_program(load)
bench_program(floor)
bench_program(troupe troupe::net troupe::sim)
if(TARGET troupe::cluster)
  target_link_libraries(bench_troupe PRIVATE troupe::cluster)
endif()
target_include_directories(bench_troupe PRIVATE troupe)
set(contenders troupe floor)

# bench_peer(<name> <arguments of troupe_find>...)
function(bench_peer name)
  troupe_find(${name} ${ARGN})
  if(TARGET troupe_needs::${name})
    bench_program(${name} troupe_needs::${name})
    set(contenders ${contenders} ${name} PARENT_SCOPE)
  endif()
endfunction()

bench_peer(caf HEADER caf/atom.hpp LIBRARIES caf_core)
bench_peer(libuv PKG_CONFIG libuv HEADER uv.h LIBRARIES uv)
bench_peer(asio PKG_CONFIG asio HEADER asio.hpp)

if(TARGET troupe::cluster)
  bench_peer(nats PKG_CONFIG libnats HEADER nats/nats.h LIBRARIES nats)
  # They start a server as the tests do.
  foreach(program bench_troupe bench_nats)
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
  endforeach()
endif()

find_program(erl erl)
find_program(erlc erlc)
if(erl AND erlc)
  file(GLOB modules CONFIGURE_DEPENDS erlang/*.erl)
  add_custom_command(OUTPUT workloads.beam COMMAND ${erlc} -Werror ${modules} DEPENDS ${modules})
  add_custom_target(bench_erlang ALL DEPENDS workloads.beam)
  configure_file(erlang/start.sh ${PROJECT_BINARY_DIR}/bin/bench_erlang @ONLY)
  list(APPEND contenders erlang)
endif()

find_program(node node)
if(node)
  add_custom_target(bench_node)
  configure_file(node/start.sh ${PROJECT_BINARY_DIR}/bin/bench_node @ONLY)
  list(APPEND contenders node)
endif()

find_program(redis_server redis-server)
if(redis_server)
  add_custom_target(bench_redis)
  configure_file(redis/start.py ${PROJECT_BINARY_DIR}/bin/bench_redis COPYONLY)
  list(APPEND contenders redis)
endif()

list(JOIN contenders " " contenders)
file(CONFIGURE OUTPUT contenders.txt CONTENT "${contenders}")
