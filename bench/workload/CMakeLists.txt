# Apart from the rest of the benchmark, because the demo uses it and must not need the peers.
add_library(ecsnap_workload STATIC history.cpp)
target_include_directories(ecsnap_workload PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(ecsnap_workload PUBLIC ecsnap::ecsnap)
ecsnap_warnings(ecsnap_workload)
