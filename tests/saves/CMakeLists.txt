ecsnap_test(saves limits_test.cpp round_trip_test.cpp snapshotter_test.cpp usage_test.cpp)
ecsnap_test(worlds hash_test.cpp merge_test.cpp worlds_test.cpp)
