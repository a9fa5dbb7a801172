troupe_find(sqlite PACKAGE SQLite3 TARGETS SQLite3::SQLite3 SQLite::SQLite3)
troupe_find(cli11 PACKAGE CLI11 CONFIG TARGETS CLI11::CLI11 HEADER CLI/CLI.hpp)
troupe_find(json ${TROUPE_FIND_JSON})
foreach(library sqlite cli11 json boost openssl utfcpp)
  if(NOT TARGET troupe_needs::${library})
    message(STATUS "troupe-chat is not built: it needs ${library}")
    return()
  endif()
endforeach()

file(GLOB page_files web/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
foreach(path IN LISTS page_files)
  cmake_path(GET path FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${path} ${name})
endforeach()
configure_file(web/page_files.hpp.in web/page_files.hpp @ONLY)

# The service is a library, so that tests can run it in their own process, or in a simulation.
troupe_glob(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "^(program|load)/")
add_library(troupe_chat STATIC)
troupe_add_sources(troupe_chat ${sources})
target_include_directories(troupe_chat PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(troupe_chat PUBLIC troupe::net
  PRIVATE troupe_needs::sqlite troupe_needs::json troupe_needs::utfcpp)
target_link_libraries(troupe_chat PRIVATE $<TARGET_NAME_IF_EXISTS:troupe::cluster>)

function(chat_program name folder)
  troupe_glob(sources ${folder}/*.cpp)
  add_executable(${name})
  troupe_add_sources(${name} ${sources})
  target_link_libraries(${name} PRIVATE troupe_needs::cli11 troupe_chat)
  target_compile_definitions(${name} PRIVATE TROUPE_CHAT_VERSION="${PROJECT_VERSION}")
  troupe_find_own_libraries_from(${name} ${CMAKE_INSTALL_FULL_BINDIR})
  install(TARGETS ${name} COMPONENT chat)
endfunction()
chat_program(troupe-chat program)
chat_program(troupe-chat-load load)

install(FILES deploy/troupe-chat.conf deploy/nginx.conf
        DESTINATION ${CMAKE_INSTALL_DATADIR}/troupe-chat COMPONENT chat)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # These name /usr/bin and /etc, so only the package gets them, not a plain `cmake --install`.
  install(FILES deploy/troupe-chat.service DESTINATION lib/systemd/system
          COMPONENT chat EXCLUDE_FROM_ALL)
  install(FILES deploy/troupe-chat.conf DESTINATION /etc/troupe-chat COMPONENT chat EXCLUDE_FROM_ALL)
endif()
