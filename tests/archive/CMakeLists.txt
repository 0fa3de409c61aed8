ecsnap_test(archive choice_test.cpp column_test.cpp damage_test.cpp forgery_test.cpp pieces.cpp streams_test.cpp)
target_include_directories(test_archive PRIVATE ${PROJECT_SOURCE_DIR}/archive/src)
target_link_libraries(test_archive PRIVATE ecsnap::dependency_zstd)

ecsnap_test(salvage
  indexed_test.cpp parity_test.cpp pieces.cpp ranks_test.cpp salvage_forgery_test.cpp salvage_test.cpp)
target_include_directories(test_salvage PRIVATE ${PROJECT_SOURCE_DIR}/archive/src)
ecsnap_slow_test(salvage)
