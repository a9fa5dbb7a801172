# Whether Troupe's libraries are static or shared, and what follows from that.

# On Windows they are always static: a DLL cannot export the thread-local variables in our headers.
if(BUILD_SHARED_LIBS AND NOT WIN32)
  set(TROUPE_LINKAGE SHARED)
else()
  set(TROUPE_LINKAGE STATIC)
endif()

# Lets a target that is installed in `folder` find the shared libraries, wherever the tree is moved.
function(troupe_find_own_libraries_from target folder)
  if(TROUPE_LINKAGE STREQUAL "SHARED")
    file(RELATIVE_PATH to_libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
    set(origin $ORIGIN)
    if(APPLE)
      set(origin @loader_path)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${origin}/${to_libraries})
  endif()
endfunction()

# A plugin brings its own copy of a static library, and with it a second runtime's worth of state. If
# the program exports its copy, the loader has the plugin use that instead.
function(troupe_export_to_plugins target)
  if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    return()
  endif()
  set(options $<TARGET_FILE_DIR:${target}>/${target}.exports)
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:${target}> -DOUTPUT=${options}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ListExports.cmake)
  set(installed ${CMAKE_INSTALL_LIBDIR}/troupe/${target}.exports)
  if(NOT IS_ABSOLUTE ${installed})
    set(installed $<INSTALL_PREFIX>/${installed})
  endif()
  # Not LINKER:, which may become -Xlinker, after which the compiler would read the file itself.
  target_link_options(${target} INTERFACE
    "-Wl,@$<BUILD_INTERFACE:${options}>$<INSTALL_INTERFACE:${installed}>")
  set_target_properties(${target} PROPERTIES TROUPE_EXPORTS ${options})
endfunction()

function(troupe_add_library target)
  add_library(${target} ${TROUPE_LINKAGE})
  if(NOT WIN32)
    # A process must have one copy of Troupe's state, whatever its host hides. An option, unlike
    # CXX_VISIBILITY_PRESET, also overrides the host's add_compile_options.
    target_compile_options(${target} PRIVATE -fvisibility=default)
    set_target_properties(${target} PROPERTIES VISIBILITY_INLINES_HIDDEN OFF)
  endif()
  if(TROUPE_LINKAGE STREQUAL "STATIC")
    troupe_export_to_plugins(${target})
    return()
  endif()
  # Each minor version may change the ABI, as the CMake package's version file says too.
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  troupe_find_own_libraries_from(${target} ${CMAKE_INSTALL_FULL_LIBDIR})
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT TROUPE_INSTALL)
    # A host's installed programs would not start without those that it has built.
    install(TARGETS ${target} LIBRARY NAMELINK_SKIP OPTIONAL)
  endif()
endfunction()
