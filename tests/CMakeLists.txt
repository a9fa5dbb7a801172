include(${PROJECT_SOURCE_DIR}/cmake/Testing.cmake)

troupe_tests(timers ONCE LINK troupe::timers)
troupe_tests(core LINK troupe::core)
troupe_tests(actors LINK troupe::troupe)
troupe_tests(net LINK troupe::net)
troupe_tests(sim ONCE LINK troupe::sim)
if(TARGET troupe::cluster)
  troupe_tests(cluster LINK troupe::cluster)
endif()
if(TARGET troupe-chat)
  include(chat/Tests.cmake OPTIONAL) # EMPTY-FOLDER
endif()

troupe_compile_error_tests(compile_errors)
troupe_fuzz_tests(fuzz)
