# The half of the adapter that needs no flecs.
ecsnap_test(tables tables_test.cpp)

if(TARGET ecsnap_found_flecs)
  ecsnap_test(flecs assumptions_test.cpp flecs_test.cpp game.cpp history_test.cpp later_build_test.cpp
    reflection_test.cpp refusal_test.cpp)
  target_link_libraries(test_flecs PRIVATE ecsnap::flecs ecsnap_found_flecs)
  if(ECSNAP_TEST_ENTT)
    find_package(EnTT CONFIG REQUIRED)
    target_sources(test_flecs PRIVATE entt_test.cpp)
    target_link_libraries(test_flecs PRIVATE EnTT::EnTT)
  endif()
else()
  add_test(NAME flecs COMMAND ${CMAKE_COMMAND} -E echo "skipped: CMake found no flecs; set flecs_DIR")
  set_tests_properties(flecs PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endif()

# The version is judged before any of flecs is used, so a header with only its version will do.
foreach(version 4.1.4 4.2.0)
  string(REPLACE . ";" numbers ${version})
  list(POP_FRONT numbers major minor patch)
  set(other ${CMAKE_CURRENT_BINARY_DIR}/${version})
  file(GENERATE OUTPUT ${other}/flecs.h
    CONTENT "#define FLECS_VERSION_MAJOR ${major}\n#define FLECS_VERSION_MINOR ${minor}\n#define FLECS_VERSION_PATCH ${patch}\n")
  add_test(NAME flecs_refuses_${version} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${other} -x c++
    ${PROJECT_SOURCE_DIR}/adapters/include/ecsnap/flecs.hpp)
  set_tests_properties(flecs_refuses_${version} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*refuses any other")
endforeach()
