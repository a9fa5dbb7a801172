# The programs that guest/ runs.

troupe_program(guest_host host.cpp)
troupe_program(guest_plugin_host plugin_host.cpp)
add_executable(guest_plain_host plain_host.cpp)
target_link_libraries(guest_plugin_host PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(guest_plain_host PRIVATE ${CMAKE_DL_LIBS})

add_library(guest_plugin MODULE plugin.cpp)
target_link_libraries(guest_plugin PRIVATE troupe::net)
set_target_properties(guest_plugin guest_plugin_host guest_plain_host PROPERTIES
  UNITY_BUILD OFF CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
