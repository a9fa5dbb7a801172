# Also installed, so that a user's build is refused as early as ours.
if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 17))
  message(FATAL_ERROR
    "Troupe needs GCC 13+ or Clang 17+, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
    "${CMAKE_CXX_COMPILER_VERSION}. (GCC 12 destroys the members of a message twice in "
    "`co_await ref.ask(Say{\"text\"})`.) On Debian or Ubuntu run `apt install clang-19`, then "
    "configure a fresh build folder with -DCMAKE_CXX_COMPILER=clang++-19.")
endif()
