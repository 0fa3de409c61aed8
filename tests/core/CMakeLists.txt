ecsnap_test(core join_test.cpp registry_test.cpp throwing_test.cpp world_test.cpp)
