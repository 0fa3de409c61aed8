ecsnap_test(threads background_test.cpp snapshot_save_test.cpp threads_test.cpp)
