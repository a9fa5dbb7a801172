# Every library that Troupe's own libraries use. Nothing is downloaded or vendored.

include(${CMAKE_CURRENT_LIST_DIR}/FindLibrary.cmake)

# troupe_optional(<name> <arguments of troupe_find>...)
#
# A feature that is on when its library is found, unless -DTROUPE_WITH_<NAME>=OFF. Folders called
# with_<name>/ are compiled when it is on, and without_<name>/ when it is off.
function(troupe_optional name)
  string(TOUPPER TROUPE_WITH_${name} switch)
  option(${switch} "Use ${name} if it is found" ON)
  if(${switch})
    troupe_find(${name} ${ARGN})
  endif()
  if(TARGET troupe_needs::${name})
    set(TROUPE_FEATURES ${TROUPE_FEATURES} ${name} PARENT_SCOPE)
  endif()
endfunction()

find_package(Threads REQUIRED)
if(NOT TARGET fmt::fmt)
  find_package(fmt 9 REQUIRED)
endif()
# Version 1.0.3 has no CMake package, and keeps its header one folder higher.
troupe_find(concurrentqueue PACKAGE concurrentqueue CONFIG TARGETS concurrentqueue::concurrentqueue
            HEADER moodycamel/concurrentqueue.h concurrentqueue/concurrentqueue.h
            SUFFIX concurrentqueue)
if(NOT TARGET troupe_needs::concurrentqueue)
  message(FATAL_ERROR [[
Troupe needs moodycamel's ConcurrentQueue, which is only headers. On Debian or Ubuntu:
  sudo apt install libconcurrentqueue-dev
On a system that does not package it:
  git clone --branch v1.0.5 https://github.com/cameron314/concurrentqueue
  cmake -S concurrentqueue -B concurrentqueue/out
  sudo cmake --install concurrentqueue/out
Then configure Troupe again. Without sudo, add `--prefix ~/.local` to the last command, and run `export CMAKE_PREFIX_PATH=~/.local` before you configure.]])
endif()

set(TROUPE_FEATURES "")
troupe_optional(liburing PKG_CONFIG liburing HEADER liburing.h LIBRARIES uring)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  troupe_optional(kqueue PKG_CONFIG libkqueue HEADER sys/event.h SUFFIX kqueue LIBRARIES kqueue)
elseif(NOT WIN32)
  list(APPEND TROUPE_FEATURES kqueue)
endif()
troupe_optional(openssl PACKAGE OpenSSL TARGETS OpenSSL::SSL LIBRARIES ssl crypto)
troupe_optional(boost PACKAGE Boost CONFIG TARGETS Boost::headers
                HEADER boost/beast/http/basic_parser.hpp)
troupe_optional(utfcpp PACKAGE utf8cpp CONFIG TARGETS utf8cpp::utf8cpp utf8cpp
                HEADER utf8.h SUFFIX utf8cpp)
# Debian's CMake package for nats.c links files that libnats-dev does not bring.
troupe_optional(nats PKG_CONFIG libnats HEADER nats/nats.h LIBRARIES nats)
# MessagePack's package stops CMake if Boost's is missing, though we use it without Boost.
set(msgpack_package "")
if(TARGET Boost::headers)
  set(msgpack_package PACKAGE msgpack-cxx CONFIG TARGETS msgpack-cxx)
endif()
troupe_optional(msgpack ${msgpack_package} HEADER msgpack.hpp)
# The chat needs this one even if the feature is off.
set(TROUPE_FIND_JSON PACKAGE nlohmann_json CONFIG TARGETS nlohmann_json::nlohmann_json
                     HEADER nlohmann/json.hpp)
troupe_optional(json ${TROUPE_FIND_JSON})
if(TARGET troupe_needs::nats AND TARGET troupe_needs::msgpack AND TARGET troupe_needs::json)
  list(APPEND TROUPE_FEATURES cluster)
endif()
if(TARGET troupe_needs::openssl AND TARGET troupe_needs::boost AND TARGET troupe_needs::utfcpp)
  list(APPEND TROUPE_FEATURES websocket)
endif()
list(JOIN TROUPE_FEATURES ", " found)
message(STATUS "Troupe's optional features: ${found}")
