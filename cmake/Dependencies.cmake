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
troupe_find(concurrentqueue HEADER concurrentqueue/concurrentqueue.h)
if(NOT TARGET troupe_needs::concurrentqueue)
  message(FATAL_ERROR "Troupe needs moodycamel ConcurrentQueue (Debian: libconcurrentqueue-dev).")
endif()

set(TROUPE_FEATURES "")
troupe_optional(liburing HEADER liburing.h LIBRARIES uring)
troupe_optional(openssl HEADER openssl/ssl.h LIBRARIES ssl crypto)
troupe_optional(boost HEADER boost/beast/http/basic_parser.hpp)
troupe_optional(utfcpp HEADER utf8.h SUFFIX utf8cpp)
troupe_optional(nats HEADER nats/nats.h LIBRARIES nats)
troupe_optional(msgpack HEADER msgpack.hpp)
if("nats" IN_LIST TROUPE_FEATURES AND "msgpack" IN_LIST TROUPE_FEATURES)
  list(APPEND TROUPE_FEATURES cluster)
endif()
list(JOIN TROUPE_FEATURES ", " found)
message(STATUS "Troupe's optional features: ${found}")
