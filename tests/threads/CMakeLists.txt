ecsnap_test(threads threads_test.cpp)
