# troupe_find(<name> [PACKAGE <arguments of find_package>... TARGETS <target>...]
#             [PKG_CONFIG <module>] [HEADER <file>...] [SUFFIX <folder>] [LIBRARIES <name>...])
#
# Defines the target troupe_needs::<name> if the library is found. Its CMake package comes first.
# Some systems leave that out, so next come its files: one HEADER and all LIBRARIES, looked for also
# where pkg-config says, if that is installed. TARGETS and HEADER list the names of all versions.
function(troupe_find name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PKG_CONFIG;SUFFIX" "PACKAGE;TARGETS;HEADER;LIBRARIES")
  if(TARGET troupe_needs::${name})
    return()
  endif()
  set(links "")
  set(includes "")
  if(arg_PACKAGE)
    troupe_find_by_package()
  endif()
  if(arg_HEADER AND NOT links)
    troupe_find_by_files()
  endif()
  if(NOT links AND NOT includes)
    return()
  endif()
  add_library(troupe_needs::${name} INTERFACE IMPORTED)
  target_include_directories(troupe_needs::${name} INTERFACE ${includes})
  target_link_libraries(troupe_needs::${name} INTERFACE ${links})
  # The installed package repeats the search on the user's machine.
  set_target_properties(troupe_needs::${name} PROPERTIES TROUPE_FIND_ARGUMENTS "${ARGV}")
endfunction()

# Sets troupe_find's `links` to the package's target.
function(troupe_find_by_package)
  # A host may have loaded the package, and some cannot be loaded twice.
  troupe_first_target(target ${arg_TARGETS})
  if(NOT target)
    find_package(${arg_PACKAGE} QUIET)
    troupe_first_target(target ${arg_TARGETS})
  endif()
  if(target AND arg_HEADER)
    # Boost's package is there even if the part that we need is not.
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    find_path(troupe_header_folder NAMES ${arg_HEADER} PATHS ${folders}
              NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    if(NOT troupe_header_folder)
      return()
    endif()
  endif()
  set(links "${target}" PARENT_SCOPE)
endfunction()

# Sets troupe_find's `includes` and `links` to paths, if all are found.
function(troupe_find_by_files)
  if(arg_PKG_CONFIG)
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(TROUPE_${name}_PC QUIET ${arg_PKG_CONFIG})
    endif()
  endif()
  find_path(TROUPE_${name}_INCLUDE_DIR NAMES ${arg_HEADER}
            HINTS ${TROUPE_${name}_PC_INCLUDE_DIRS} PATH_SUFFIXES ${arg_SUFFIX})
  if(NOT TROUPE_${name}_INCLUDE_DIR)
    return()
  endif()
  set(files "")
  foreach(library IN LISTS arg_LIBRARIES)
    find_library(TROUPE_${library}_LIBRARY ${library} HINTS ${TROUPE_${name}_PC_LIBRARY_DIRS})
    if(NOT TROUPE_${library}_LIBRARY)
      return()
    endif()
    list(APPEND files ${TROUPE_${library}_LIBRARY})
  endforeach()
  set(includes "${TROUPE_${name}_INCLUDE_DIR}" PARENT_SCOPE)
  set(links "${files}" PARENT_SCOPE)
endfunction()

# Sets `result` to the first of the other arguments that is a target, or to nothing.
function(troupe_first_target result)
  foreach(candidate IN LISTS ARGN)
    if(TARGET ${candidate})
      set(${result} ${candidate} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} "" PARENT_SCOPE)
endfunction()
