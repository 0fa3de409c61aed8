ecsnap_test(json json_import_test.cpp json_round_trip_test.cpp)
target_link_libraries(test_json PRIVATE ecsnap::interchange)
