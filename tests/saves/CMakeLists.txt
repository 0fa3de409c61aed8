ecsnap_test(saves usage_test.cpp)
