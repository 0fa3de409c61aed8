ecsnap_test(graphs cycle_test.cpp random_graph_test.cpp serialize_cycle_test.cpp)
target_link_libraries(test_graphs PRIVATE ecsnap::interchange)

# It needs POSIX threads, to choose the size of a stack.
if(NOT MSVC)
  target_sources(test_graphs PRIVATE deep_test.cpp)
  ecsnap_slow_test(graphs)
endif()
