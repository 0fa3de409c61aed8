find_package(Catch2 CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Compiling the tests takes far longer than running them, so they are never optimised. Everything that shares the
# precompiled header needs the same flags: give a definition to one source, not to its target.
function(ecsnap_test_settings target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${target} PRIVATE CATCH_CONFIG_FAST_COMPILE)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  target_link_libraries(${target} PRIVATE ecsnap::ecsnap Catch2::Catch2 Threads::Threads)
  ecsnap_warnings(${target})
endfunction()

add_subdirectory(support)

# Makes the executable test_<name>, and the CTest test <name> that runs it.
function(ecsnap_test name)
  add_executable(test_${name} ${ARGN})
  ecsnap_test_settings(test_${name})
  target_precompile_headers(test_${name} REUSE_FROM ecsnap_test_support)
  target_link_libraries(test_${name} PRIVATE ecsnap_test_support ecsnap_test_main)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# Makes the CTest test <name>_slow, of the cases that are tagged [.slow]. The sanitizers leave these out.
function(ecsnap_slow_test name)
  add_test(NAME ${name}_slow COMMAND test_${name} [slow])
  set_tests_properties(${name}_slow PROPERTIES LABELS slow COST 100)
endfunction()

foreach(folder core formatters archive backends migrations plugins saves golden)
  add_subdirectory(${folder})
endforeach()
if(ECSNAP_TEST_ENTT)
  add_subdirectory(adapters)
endif()
if(TARGET ecsnap_interchange)
  add_subdirectory(interchange)
endif()
if(ECSNAP_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_subdirectory(faults)
endif()
add_subdirectory(threads)
add_subdirectory(package)
