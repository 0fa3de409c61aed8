add_executable(ecsnap_archetypes main.cpp)
target_link_libraries(ecsnap_archetypes PRIVATE ecsnap::ecsnap)
ecsnap_warnings(ecsnap_archetypes)

if(ECSNAP_BUILD_TESTS)
  add_test(NAME example_archetypes COMMAND ecsnap_archetypes)
endif()
