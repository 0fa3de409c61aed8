ecsnap_test(graphs cycle_test.cpp deep_test.cpp random_graph_test.cpp serialize_cycle_test.cpp)
target_link_libraries(test_graphs PRIVATE ecsnap::interchange)
ecsnap_slow_test(graphs)
