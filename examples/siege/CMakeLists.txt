find_package(EnTT CONFIG QUIET)
find_package(glm CONFIG QUIET)
find_package(box2d 2.4 CONFIG QUIET)
if(NOT EnTT_FOUND OR NOT glm_FOUND OR NOT box2d_FOUND)
  message(STATUS "The example siege needs EnTT, glm and Box2D 2.4, and is left out")
  if(ECSNAP_BUILD_TESTS)
    add_test(NAME siege COMMAND ${CMAKE_COMMAND} -E echo "skipped: it needs EnTT, glm and Box2D 2.4")
    set_tests_properties(siege PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  endif()
  return()
endif()

add_executable(ecsnap_siege game.cpp hierarchy.cpp main.cpp saving.cpp)
target_link_libraries(ecsnap_siege PRIVATE ecsnap::entt EnTT::EnTT glm::glm box2d::box2d)
ecsnap_warnings(ecsnap_siege)

if(ECSNAP_BUILD_TESTS)
  # The test only plays it, so it is compiled the quickest way.
  set_target_properties(ecsnap_siege PROPERTIES UNITY_BUILD ON)
  target_compile_options(ecsnap_siege PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  add_test(NAME siege COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:ecsnap_siege>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/resume_test.cmake)
endif()
