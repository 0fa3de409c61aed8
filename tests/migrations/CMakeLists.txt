ecsnap_test(migrations evolution_test.cpp migration_test.cpp unknown_test.cpp)
