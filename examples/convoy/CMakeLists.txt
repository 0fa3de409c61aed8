if(NOT TARGET ecsnap_found_flecs)
  message(STATUS "The example convoy needs flecs, and is left out")
  if(ECSNAP_BUILD_TESTS)
    add_test(NAME example_convoy COMMAND ${CMAKE_COMMAND} -E echo "skipped: it needs flecs")
    set_tests_properties(example_convoy PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  endif()
  return()
endif()

add_executable(ecsnap_convoy convoy.cpp)
target_link_libraries(ecsnap_convoy PRIVATE ecsnap::flecs ecsnap_found_flecs)
ecsnap_warnings(ecsnap_convoy)

if(ECSNAP_BUILD_TESTS)
  add_test(NAME example_convoy COMMAND ecsnap_convoy)
  set_tests_properties(example_convoy PROPERTIES
    PASS_REGULAR_EXPRESSION "Badger is at 6, has 1 trailer and escorts Mule at 20 metres")
endif()
