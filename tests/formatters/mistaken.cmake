# The commonest mistakes in ECSNAP_FIELDS must each give one error, in at most 80 lines, that names the member or the
# way out.
list(REMOVE_ITEM INCLUDES /usr/include)
list(TRANSFORM INCLUDES PREPEND -I)
foreach(mistake "TYPO;member_helth" "PRIVATE;member_secret_gold_.*ECSNAP_FRIEND|ECSNAP_FRIEND.*member_secret_gold_"
    "FORGOTTEN;ECSNAP_SKIP" "ENUMERATION;with ECSNAP_ENUM")
  list(POP_FRONT mistake name expected)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C
    ${COMPILER} -std=c++20 -fsyntax-only -D${name} ${INCLUDES} ${SOURCE} ERROR_VARIABLE output)
  string(REGEX MATCHALL "\n" lines "${output}")
  string(REGEX MATCHALL "[0-9]: error: " errors "${output}")
  list(LENGTH lines line_count)
  list(LENGTH errors error_count)
  message(STATUS "${name}: ${line_count} lines")
  if(line_count GREATER 80 OR NOT error_count EQUAL 1 OR NOT output MATCHES "${expected}")
    message(FATAL_ERROR "${name} gives ${error_count} errors in ${line_count} lines:\n${output}")
  endif()
endforeach()
