ecsnap_test(backends backend_test.cpp file_test.cpp)
