ecsnap_test(json
  json_hints_test.cpp json_ids_test.cpp json_import_test.cpp json_mods_test.cpp json_round_trip_test.cpp json_syntax_test.cpp
  json_value_test.cpp)
target_link_libraries(test_json PRIVATE ecsnap::interchange)
target_include_directories(test_json PRIVATE ${PROJECT_SOURCE_DIR}/interchange/src)

find_package(nlohmann_json CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
ecsnap_test(interchange_files data_test.cpp folder_test.cpp foreign_files.cpp formats_test.cpp
  json_peer_test.cpp zenecs_test.cpp)
target_include_directories(test_interchange_files PRIVATE ${PROJECT_SOURCE_DIR}/interchange/src)
target_link_libraries(test_interchange_files PRIVATE ecsnap::interchange nlohmann_json::nlohmann_json ZLIB::ZLIB)
set_source_files_properties(data_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "ECSNAP_DATA_DIR=\"${PROJECT_SOURCE_DIR}/../shared/data\"")
ecsnap_tagged_test(interchange_files data)
ecsnap_slow_test(interchange_files)
