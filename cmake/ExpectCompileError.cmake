# A script: passes if SOURCE fails to compile with the text in its first line, `// error: TEXT`.

file(READ ${SOURCE} code)
if(NOT code MATCHES "^// error: ([^\r\n]+)")
  message(FATAL_ERROR "${SOURCE} must start with `// error: TEXT`")
endif()
set(expected "${CMAKE_MATCH_1}")

separate_arguments(FLAGS NATIVE_COMMAND "${FLAGS}")
list(TRANSFORM INCLUDES PREPEND -I)
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only ${FLAGS} ${INCLUDES} ${SOURCE}
                RESULT_VARIABLE failed ERROR_VARIABLE output)
string(FIND "${output}" "${expected}" position)
if(NOT failed)
  message(FATAL_ERROR "${SOURCE} compiled, but should fail with: ${expected}")
elseif(position EQUAL -1)
  message(FATAL_ERROR "${SOURCE} should fail with: ${expected}\n${output}")
endif()
