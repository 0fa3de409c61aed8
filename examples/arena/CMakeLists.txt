# Its socket is written for POSIX.
if(NOT UNIX)
  return()
endif()

add_executable(ecsnap_arena arena.cpp)
target_link_libraries(ecsnap_arena PRIVATE ecsnap::ecsnap)
ecsnap_warnings(ecsnap_arena)

if(ECSNAP_BUILD_TESTS)
  add_test(NAME arena COMMAND ecsnap_arena)
endif()
