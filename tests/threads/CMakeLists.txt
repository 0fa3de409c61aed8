ecsnap_test(threads background_test.cpp journal_test.cpp snapshot_save_test.cpp threads_test.cpp)
if(NOT WIN32 AND CMAKE_BUILD_TYPE STREQUAL "Release")
  target_sources(test_threads PRIVATE stack_test.cpp)
endif()
