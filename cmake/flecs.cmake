# Makes the target ecsnap_found_flecs, for the tests, the example and the benchmark, if the machine has a flecs.
find_package(flecs CONFIG QUIET)
foreach(candidate flecs::flecs_static flecs::flecs)
  if(TARGET ${candidate} AND NOT TARGET ecsnap_found_flecs)
    add_library(ecsnap_found_flecs INTERFACE)
    target_link_libraries(ecsnap_found_flecs INTERFACE ${candidate})
  endif()
endforeach()
