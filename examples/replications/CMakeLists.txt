add_executable(ecsnap_replications replications.cpp)
target_link_libraries(ecsnap_replications PRIVATE ecsnap::ecsnap Threads::Threads)
ecsnap_warnings(ecsnap_replications)

if(ECSNAP_BUILD_TESTS)
  add_test(NAME replications COMMAND ecsnap_replications)
  set_tests_properties(replications PROPERTIES PASS_REGULAR_EXPRESSION "9 loads and 1 read; a seed gives the same run again")
endif()
