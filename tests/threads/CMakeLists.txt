ecsnap_test(threads background_test.cpp journal_test.cpp snapshot_save_test.cpp threads_test.cpp)
