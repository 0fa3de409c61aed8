if(ECSNAP_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(archetypes)
add_subdirectory(demo)
add_subdirectory(releases)
add_subdirectory(replications)
add_subdirectory(simulation)
