ecsnap_test(formatters abi_test.cpp comparator_test.cpp described_test.cpp game_types_test.cpp hand_written_test.cpp
  built_types_test.cpp inspector_test.cpp keyed_test.cpp odd_bytes_test.cpp standard_types_test.cpp user_types_test.cpp value_view_test.cpp)

if(MSVC)
  return()
endif()

# These need flags of their own, so they are programs without Catch2 or the precompiled header.
function(ecsnap_plain_test name)
  add_executable(test_${name} ${name}_test.cpp)
  ecsnap_test_settings(test_${name})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# UBSan checks the library's virtual calls with RTTI, and so would refuse this program's objects.
# Emscripten cannot mix sources with and without exceptions.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*undefined" AND NOT EMSCRIPTEN)
  ecsnap_plain_test(no_rtti)
  target_compile_options(test_no_rtti PRIVATE -fno-rtti -fno-exceptions)
endif()

set(ECSNAP_NEW_BOOST_DIR "" CACHE PATH "The headers of Boost 1.84 or later, for the test of plain aggregates")
if(ECSNAP_NEW_BOOST_DIR OR Boost_VERSION VERSION_GREATER_EQUAL 1.84)
  ecsnap_plain_test(plain_aggregate)
  if(ECSNAP_NEW_BOOST_DIR)
    # Only PFR is taken, so that the rest of Boost is the one that the library was built with.
    set(pfr_dir ${CMAKE_CURRENT_BINARY_DIR}/pfr)
    file(COPY ${ECSNAP_NEW_BOOST_DIR}/boost/pfr DESTINATION ${pfr_dir}/boost)
    target_include_directories(test_plain_aggregate SYSTEM PRIVATE ${pfr_dir})
  endif()
endif()

# One run of the compiler must give every message that refused.cpp expects, and no other error.
add_test(NAME refused COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
  -DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/refused.cpp
  "-DINCLUDES=$<TARGET_PROPERTY:test_formatters,INCLUDE_DIRECTORIES>" -P ${CMAKE_CURRENT_SOURCE_DIR}/refused.cmake)
add_test(NAME mistaken COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
  -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistaken.cpp "-DINCLUDES=$<TARGET_PROPERTY:test_formatters,INCLUDE_DIRECTORIES>"
  -P ${CMAKE_CURRENT_SOURCE_DIR}/mistaken.cmake)

# With a precompiled header, g++ 12 forgets that ECSNAP_FIELDS allows the narrowing to a bit-field.
set_source_files_properties(game_types_test.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
