add_executable(ecsnap_server server.cpp)
target_link_libraries(ecsnap_server PRIVATE ecsnap::ecsnap)
ecsnap_warnings(ecsnap_server)

if(ECSNAP_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME server COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:ecsnap_server>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/kill_test.cmake)
endif()
