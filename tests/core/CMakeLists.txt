ecsnap_test(core registry_test.cpp world_test.cpp)
