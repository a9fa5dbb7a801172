# These start the program itself, and stop it with signals.
if(NOT CMAKE_CROSSCOMPILING AND NOT WIN32)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  set(unittest ${CMAKE_COMMAND} -E env CHAT_PROGRAMS=$<TARGET_FILE_DIR:troupe-chat>
      PYTHONPATH=${CMAKE_CURRENT_LIST_DIR} ${Python3_EXECUTABLE} -B -m unittest)
  troupe_test_on_drivers(chat.lines ${unittest} lines_test)
  set(once storage web settings)
  if(TARGET troupe::cluster)
    list(APPEND once cluster)
  endif()
  foreach(part IN LISTS once)
    add_test(NAME chat.${part} COMMAND ${unittest} ${part}_test)
    set_tests_properties(chat.${part} PROPERTIES TIMEOUT 300)
  endforeach()
  # It needs Chromium, nginx and systemd, so only `./run test deployed` runs it.
  add_test(NAME chat.deployed CONFIGURATIONS deployed COMMAND ${unittest} browser_test deploy_test)
  set_tests_properties(chat.deployed PROPERTIES TIMEOUT 300)
endif()

if(TROUPE_FUZZ)
  troupe_fuzz_tests(chat/fuzz)
  # The codecs are compiled again, so that the fuzzer sees their branches.
  foreach(part text line_codec json_codec)
    target_sources(codecs_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/samples/chat/protocol/${part}.cpp)
  endforeach()
  target_include_directories(codecs_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/samples/chat)
  target_link_libraries(codecs_fuzz PRIVATE troupe_needs::json troupe_needs::utfcpp)
endif()
