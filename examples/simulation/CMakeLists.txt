add_executable(ecsnap_simulation simulation.cpp)
target_link_libraries(ecsnap_simulation PRIVATE ecsnap::ecsnap)
ecsnap_warnings(ecsnap_simulation)

if(ECSNAP_BUILD_TESTS)
  add_test(NAME simulation COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:ecsnap_simulation>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/resume_test.cmake)
endif()
