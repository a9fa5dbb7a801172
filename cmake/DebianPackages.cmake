# The target `package`: libtroupe-dev from the component dev, and troupe-chat from chat.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Troupe authors")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_COMPONENTS_ALL dev)

set(CPACK_DEBIAN_DEV_PACKAGE_NAME libtroupe-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "Headers and static libraries. They need Clang 17+ or GCC 13+.")
set(CPACK_DEBIAN_DEV_PACKAGE_RECOMMENDS "clang-19 | g++ (>= 4:13)")
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "libfmt-dev")
set(features liburing openssl cluster)
set(packages liburing-dev libssl-dev libnats-dev)
foreach(feature package IN ZIP_LISTS features packages)
  if(feature IN_LIST TROUPE_FEATURES)
    string(APPEND CPACK_DEBIAN_DEV_PACKAGE_DEPENDS ", ${package}")
  endif()
endforeach()

if(TARGET troupe-chat)
  list(APPEND CPACK_COMPONENTS_ALL chat)
  set(CPACK_DEBIAN_CHAT_PACKAGE_NAME troupe-chat)
  set(CPACK_DEBIAN_CHAT_PACKAGE_SECTION net)
  set(CPACK_DEBIAN_CHAT_DESCRIPTION "A chat service for browsers and terminals, built on Troupe.")
  set(CPACK_DEBIAN_CHAT_PACKAGE_SHLIBDEPS ON)
  # conffiles and maintainer scripts
  file(GLOB CPACK_DEBIAN_CHAT_PACKAGE_CONTROL_EXTRA CONFIGURE_DEPENDS samples/chat/deploy/debian/*)
  set(CPACK_DEBIAN_CHAT_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/troupe-chat RENAME copyright
          COMPONENT chat)
endif()

include(CPack)
