ecsnap_test(threads background_test.cpp threads_test.cpp)
