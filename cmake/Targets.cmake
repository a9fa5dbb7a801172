# How folders become targets. No source file is listed anywhere: its path says when it is built.

if(WIN32)
  set(TROUPE_PLATFORMS windows)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(TROUPE_PLATFORMS posix linux)
else()
  set(TROUPE_PLATFORMS posix bsd)
endif()

# Sets `result` to whether every folder in the relative `path` suits this system and its features.
function(troupe_path_applies result path)
  set(${result} FALSE PARENT_SCOPE)
  string(REPLACE "/" ";" folders ${path})
  foreach(folder IN LISTS folders)
    string(REGEX REPLACE "^with(out)?_" "" feature ${folder})
    if((folder MATCHES "^(posix|linux|bsd|windows)$" AND NOT folder IN_LIST TROUPE_PLATFORMS) OR
       (folder MATCHES "^with_[^.]+$" AND NOT feature IN_LIST TROUPE_FEATURES) OR
       (folder MATCHES "^without_[^.]+$" AND feature IN_LIST TROUPE_FEATURES))
      return()
    endif()
  endforeach()
  set(${result} TRUE PARENT_SCOPE)
endfunction()

# Sets `result` to the files that match `pattern` in any subfolder, and apply to this build.
function(troupe_glob result pattern)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${pattern})
  set(kept "")
  foreach(path IN LISTS paths)
    troupe_path_applies(applies ${path})
    if(applies)
      list(APPEND kept ${path})
    endif()
  endforeach()
  set(${result} ${kept} PARENT_SCOPE)
endfunction()

# Adds sources to a target. In a unity build a batch never spans folders, which keeps the macros of
# system and third-party headers away from portable code.
function(troupe_add_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    math(EXPR count_${folder} "0${count_${folder}} + 1")
    math(EXPR batch "(${count_${folder}} - 1) / 16")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${batch})
  endforeach()
endfunction()

# troupe_library(<name> [EXPORT <name for users>] [PUBLIC <target>...] [USES <dependency>...])
#
# Makes troupe_<name> from this folder's include/ and src/. USES names private dependencies from
# Dependencies.cmake; optional ones that are off are skipped.
function(troupe_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXPORT" "PUBLIC;USES")
  if(NOT arg_EXPORT)
    set(arg_EXPORT ${name})
  endif()
  set(target troupe_${name})
  troupe_add_library(${target})
  add_library(troupe::${arg_EXPORT} ALIAS ${target})
  troupe_glob(sources src/*.cpp)
  troupe_add_sources(${target} ${sources})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${arg_EXPORT} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Without this, position-independent code may not inline its own functions.
  target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT TROUPE_INSTALL)
    # A host builds only the libraries that it links.
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  if(TROUPE_FUZZ AND name MATCHES "^(net|cluster)$")
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC})
  foreach(dependency IN LISTS arg_USES)
    set(dependency troupe_needs::${dependency})
    if(NOT TARGET ${dependency})
      continue()
    endif()
    get_target_property(arguments ${dependency} TROUPE_FIND_ARGUMENTS)
    if("LIBRARIES" IN_LIST arguments)
      target_link_libraries(${target} PRIVATE ${dependency})
    else()
      # Headers alone: users of the installed library do not need them.
      target_include_directories(${target} SYSTEM PRIVATE
        $<TARGET_PROPERTY:${dependency},INTERFACE_INCLUDE_DIRECTORIES>)
      target_compile_definitions(${target} PRIVATE
        $<TARGET_PROPERTY:${dependency},INTERFACE_COMPILE_DEFINITIONS>)
    endif()
  endforeach()
endfunction()

# Links a program to the libraries whose headers the given files include.
function(troupe_link_included target)
  target_link_libraries(${target} PRIVATE troupe::troupe)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} includes REGEX "^#include [<\"]troupe/")
    foreach(library net sim cluster)
      if(includes MATCHES "troupe/${library}[./]")
        target_link_libraries(${target} PRIVATE troupe::${library})
      endif()
    endforeach()
  endforeach()
endfunction()

# A program of one file.
function(troupe_program name source)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  troupe_link_included(${name} ${source})
endfunction()
