ecsnap_test(core registry_test.cpp throwing_test.cpp world_test.cpp)
