ecsnap_test(migrations conversion_matrix_test.cpp conversion_test.cpp evolution_test.cpp migration_test.cpp unknown_test.cpp)
ecsnap_test(mods classes_test.cpp late_runs_test.cpp mods_test.cpp skipped_fields_test.cpp)
ecsnap_slow_test(mods)
