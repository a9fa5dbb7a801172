troupe_library(core PUBLIC troupe::timers fmt::fmt Threads::Threads
               USES concurrentqueue liburing kqueue)

# src/sockets/ is the same everywhere, but for the socket_headers.hpp that it finds.
if(WIN32)
  target_include_directories(troupe_core PRIVATE src/windows)
  target_link_libraries(troupe_core PRIVATE ws2_32 iphlpapi)
else()
  target_include_directories(troupe_core PRIVATE src/posix)
endif()
