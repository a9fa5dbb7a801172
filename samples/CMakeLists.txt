# Each file is a program of the same name. It links only the libraries that its includes call for.
troupe_glob(samples *.cpp)
list(FILTER samples EXCLUDE REGEX "^chat/")
foreach(sample IN LISTS samples)
  cmake_path(GET sample STEM name)
  add_executable(${name} ${sample})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  troupe_link_included(${name} ${sample})
endforeach()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/chat/CMakeLists.txt) # EMPTY-FOLDER
  add_subdirectory(chat)
endif()
