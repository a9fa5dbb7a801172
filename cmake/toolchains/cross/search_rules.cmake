# A cross build must not find the host's libraries, except those that dependencies.cmake lends it.
list(APPEND CMAKE_FIND_ROOT_PATH ${CMAKE_BINARY_DIR}/borrowed)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_PROJECT_troupe_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
