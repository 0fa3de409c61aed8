ecsnap_test(migrations migration_test.cpp)
