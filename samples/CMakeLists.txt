# Each file is a program of the same name. It links only the libraries that its includes call for.
troupe_glob(samples *.cpp)
list(FILTER samples EXCLUDE REGEX "^chat/")
foreach(sample IN LISTS samples)
  cmake_path(GET sample STEM name)
  troupe_program(${name} ${sample})
  file(STRINGS ${sample} needs_a_user REGEX "shutdown_signal|argv")
  if(NOT needs_a_user)
    set_property(GLOBAL APPEND PROPERTY TROUPE_SELF_ENDING_SAMPLES ${name})
  endif()
endforeach()

add_subdirectory(chat)
