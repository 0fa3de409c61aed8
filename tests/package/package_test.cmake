# Installs ecsnap, moves the prefix, then builds and runs a program against it outside the tree.
cmake_minimum_required(VERSION 3.21)

set(temporary /tmp)
if(IS_DIRECTORY "$ENV{TMPDIR}")
  set(temporary "$ENV{TMPDIR}")
endif()
string(RANDOM LENGTH 12 suffix)
set(scratch "${temporary}/ecsnap-package-${suffix}")
set(prefix "${scratch}/moved prefix")

function(fail reason)
  file(REMOVE_RECURSE "${scratch}")
  message(FATAL_ERROR "${reason}")
endfunction()

function(step)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE result COMMAND_ECHO STDOUT)
  if(NOT result EQUAL 0)
    fail("The command above failed: ${result}")
  endif()
endfunction()

step("${CMAKE_COMMAND}" --install "${BUILD_DIR}" --config "${CONFIG}" --prefix "${scratch}/installed")
file(RENAME "${scratch}/installed" "${prefix}")

# The tree still exists during this test, so a path into it would work here and nowhere else.
file(GLOB_RECURSE package_files "${prefix}/*.cmake" "${prefix}/*.pc")
foreach(file IN LISTS package_files)
  file(READ "${file}" text)
  foreach(tree "${SOURCE_DIR}" "${BUILD_DIR}")
    string(FIND "${text}" "\"${tree}/" position)
    if(NOT position EQUAL -1)
      fail("${file} refers to ${tree}")
    endif()
  endforeach()
endforeach()

file(COPY "${CMAKE_CURRENT_LIST_DIR}/consumer" DESTINATION "${scratch}")
# At first as on a machine without zlib, which a game that only saves and loads does not need.
step("${CMAKE_COMMAND}" -S "${scratch}/consumer" -B "${scratch}/build" -G "${GENERATOR}"
  "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_CXX_FLAGS=${FLAGS}" "-DCMAKE_PREFIX_PATH=${prefix}"
  -DECSNAP_zlib_LIBRARY=OFF)
step("${CMAKE_COMMAND}" --build "${scratch}/build")
step("${scratch}/build/consumer" "${scratch}/slot1.snap")
step("${scratch}/build/consumer_of_saves" "${scratch}/slot1.snap")
if(INTERCHANGE)
  step("${CMAKE_COMMAND}" -U ECSNAP_zlib_LIBRARY -DCONVERTER=ON "${scratch}/build")
  step("${CMAKE_COMMAND}" --build "${scratch}/build" --target converter)
  step("${scratch}/build/converter" "${scratch}/slot1.snap" "${scratch}/model")
endif()
if(INTERCHANGE AND PKG_CONFIG)
  set(ENV{PKG_CONFIG_PATH} "${prefix}/${LIBDIR}/pkgconfig")
  execute_process(COMMAND "${PKG_CONFIG}" --cflags --libs ecsnap-interchange OUTPUT_VARIABLE found)
  separate_arguments(found UNIX_COMMAND "${FLAGS} ${found}")
  # The object is there already, so this checks the folder of the headers with a line of its own.
  file(WRITE "${scratch}/header.cpp" "#include <ecsnap/core/version.hpp>\n")
  step("${COMPILER}" -std=c++20 "${scratch}/header.cpp" "${scratch}/build/CMakeFiles/converter.dir/converter.cpp.o" ${found}
    "-Wl,-rpath,${prefix}/${LIBDIR}" -o "${scratch}/linked")
  step("${scratch}/linked" "${scratch}/slot1.snap" "${scratch}/second model")
endif()
# A mod's author needs no codec.
step("${CMAKE_COMMAND}" -DONLY_PLUGIN=ON -DECSNAP_xxhash_LIBRARY=OFF -DECSNAP_lz4_LIBRARY=OFF -DECSNAP_zstd_LIBRARY=OFF
  "${scratch}/build")
step("${CMAKE_COMMAND}" --build "${scratch}/build")
if(CLI)
  step("${prefix}/${CLI}" verify "${scratch}/slot1.snap")
endif()

file(REMOVE_RECURSE "${scratch}")
