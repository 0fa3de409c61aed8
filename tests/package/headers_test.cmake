# Compiles each public header of release 1.0 alone, with only the include folders of the target that it then had, and
# checks that it still gives its names. FOLDERS_<target> is empty for a target that this build lacks.
cmake_minimum_required(VERSION 3.21)

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/headers_1_0.txt" lines REGEX "^[^#]")
foreach(line IN LISTS lines)
  separate_arguments(names UNIX_COMMAND "${line}")
  list(POP_FRONT names target header)
  if(NOT FOLDERS_${target})
    message(STATUS "skipped ${header}: this build cannot use ecsnap::${target}")
    continue()
  endif()

  set(source "#include <${header}>\n")
  foreach(name IN LISTS names)
    if(name MATCHES "^ECSNAP_")
      string(APPEND source "#ifndef ${name}\n#error ${name} is gone\n#endif\n")
    else()
      string(APPEND source "using ecsnap::${name};\n")
    endif()
  endforeach()
  file(WRITE alone.cpp "${source}")

  set(options ${FOLDERS_${target}})
  list(TRANSFORM options PREPEND -I)
  execute_process(COMMAND "${COMPILER}" -std=c++20 -fsyntax-only -fno-exceptions -fno-rtti ${options} alone.cpp
    RESULT_VARIABLE result)
  if(NOT result EQUAL 0)
    message(SEND_ERROR "<${header}> does not work alone with ecsnap::${target}")
  endif()
endforeach()
