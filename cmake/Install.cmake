# `cmake --install`: the libraries and their headers, a CMake package and pkg-config files.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/troupe)
set(pkgconfig_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME dev)
set(package_libraries "")

# Installs <name>.pc. Its paths are relative to itself, so the installed tree can be moved.
function(troupe_install_pkgconfig name requires cflags libs)
  cmake_path(ABSOLUTE_PATH pkgconfig_folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH to_headers ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(JOIN libs " " libs)
  configure_file(cmake/package/troupe.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# troupe_install(<name for users> TARGETS <target>... REQUIRES <pkg-config name> [CFLAGS <flags>])
#
# Each has an export file of its own, so that a user lacks only what needs a missing dependency.
function(troupe_install name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "REQUIRES;CFLAGS" "TARGETS")
  install(TARGETS ${arg_TARGETS} EXPORT troupe_${name}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT troupe_${name} NAMESPACE troupe:: DESTINATION ${package_folder})

  set(dependencies "")
  set(own_libs "")
  foreach(target IN LISTS arg_TARGETS)
    get_target_property(folder ${target} SOURCE_DIR)
    install(DIRECTORY ${folder}/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    list(APPEND own_libs -l${target})
    get_target_property(exports ${target} TROUPE_EXPORTS)
    if(exports)
      install(FILES ${exports} DESTINATION ${CMAKE_INSTALL_LIBDIR}/troupe)
      list(APPEND own_libs "-Wl,@\${libdir}/troupe/${target}.exports")
    endif()
    # A shared library lists none of its private dependencies here, so its users need none.
    get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
    string(REGEX MATCHALL "troupe_needs::[a-z]+" needs "${links}")
    list(APPEND dependencies ${needs})
  endforeach()

  set(finds "")
  set(system_libs "")
  foreach(dependency IN LISTS dependencies)
    get_target_property(arguments ${dependency} TROUPE_FIND_ARGUMENTS)
    cmake_parse_arguments(found "" "PKG_CONFIG;SUFFIX" "PACKAGE;TARGETS;HEADER;LIBRARIES" ${arguments})
    list(TRANSFORM found_LIBRARIES PREPEND -l)
    list(APPEND system_libs ${found_LIBRARIES})
    list(JOIN arguments " " arguments)
    string(APPEND finds "troupe_need(${arguments})\n")
  endforeach()
  set(package_libraries "${package_libraries}${finds}troupe_import(${name})\n" PARENT_SCOPE)

  string(REGEX REPLACE "^troupe-troupe$" troupe module troupe-${name})
  troupe_install_pkgconfig(${module} "${arg_REQUIRES}" "${arg_CFLAGS}" "${own_libs};${system_libs}")
endfunction()

troupe_install(timers TARGETS troupe_timers CFLAGS -std=c++20)
troupe_install(troupe TARGETS troupe_actors troupe_core REQUIRES "troupe-timers fmt" CFLAGS -pthread)
troupe_install(net TARGETS troupe_net REQUIRES troupe)
troupe_install(sim TARGETS troupe_sim REQUIRES troupe-net)
if(TARGET troupe_cluster)
  troupe_install(cluster TARGETS troupe_cluster REQUIRES troupe-net)
endif()

configure_file(cmake/package/troupe-config.cmake.in troupe-config.cmake @ONLY)
write_basic_package_version_file(troupe-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/troupe-config.cmake
              ${PROJECT_BINARY_DIR}/troupe-config-version.cmake
              cmake/FindLibrary.cmake cmake/RequireCompiler.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libtroupe-dev RENAME copyright)
