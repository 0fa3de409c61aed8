ecsnap_test(saves limits_test.cpp round_trip_test.cpp snapshotter_test.cpp usage_test.cpp)
