# Each "// error: TEXT" in SOURCE must be answered by one compile error that holds TEXT, and there must be no other.
list(REMOVE_ITEM INCLUDES /usr/include)
list(TRANSFORM INCLUDES PREPEND -isystem)  # As in an installed copy.
if(COMPILER_ID MATCHES "Clang")
  set(all_errors -ferror-limit=0)
endif()
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C
  ${COMPILER} -std=c++20 -fsyntax-only -DECSNAP_NO_PFR -Werror=deprecated-declarations
  ${all_errors} ${INCLUDES} ${SOURCE} ERROR_VARIABLE output)

# These three mean something in a CMake list.
string(REGEX REPLACE "[][;]" "," output "${output}")
string(REGEX MATCHALL "[0-9]: (fatal )?error: [^\n]*" errors "${output}")
file(STRINGS ${SOURCE} lines REGEX "// error: ")
foreach(line IN LISTS lines)
  if(NOT line MATCHES "// error: (.*)")
    continue()
  endif()
  set(expected "${CMAKE_MATCH_1}")
  set(matching ${errors})
  list(FILTER matching INCLUDE REGEX "ecsnap: .*${expected}")
  if(NOT matching)
    message(FATAL_ERROR "too few errors say \"${expected}\":\n${output}")
  endif()
  list(GET matching 0 first)
  list(FIND errors "${first}" index)
  list(REMOVE_AT errors ${index})
endforeach()
if(errors)
  message(FATAL_ERROR "errors that were not expected: ${errors}\n${output}")
endif()
