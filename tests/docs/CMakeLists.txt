# The manual is tested: see pages.py.

set(pages ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/pages.py)
add_test(NAME docs.excerpts COMMAND ${pages} excerpts)
add_test(NAME docs.links COMMAND ${pages} links)

file(GLOB texts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pages.py ${texts})
execute_process(COMMAND ${pages} programs ${CMAKE_CURRENT_BINARY_DIR}/programs
                OUTPUT_VARIABLE programs COMMAND_ERROR_IS_FATAL ANY)
foreach(source IN ITEMS ${programs})
  cmake_path(GET source STEM name)
  troupe_program(docs_${name} ${source})
  troupe_test_program(docs.${name} docs_${name})
endforeach()
