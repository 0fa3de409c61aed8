if(NOT TARGET ecsnap_workload)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bench/workload ${PROJECT_BINARY_DIR}/bench/workload)
endif()

add_executable(ecsnap_demo demo.cpp)
target_link_libraries(ecsnap_demo PRIVATE ecsnap::ecsnap ecsnap_workload)
ecsnap_warnings(ecsnap_demo)

if(ECSNAP_BUILD_TESTS)
  add_test(NAME demo COMMAND ecsnap_demo 5000)
endif()
