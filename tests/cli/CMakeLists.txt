set(sources command_test.cpp convert_test.cpp diff_test.cpp report_test.cpp salvage_test.cpp set_test.cpp
  cost_test.cpp format_test.cpp journal_test.cpp manners_test.cpp mods_test.cpp terminal_test.cpp tree_test.cpp)
ecsnap_test(cli ${sources} ${PROJECT_SOURCE_DIR}/cli/src/rewrite.cpp)
target_link_libraries(test_cli PRIVATE ecsnap_crafted)
add_dependencies(test_cli ecsnap_cli ecsnap_test_plugins)
set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS
  "ECSNAP_COMMAND=\"$<TARGET_FILE:ecsnap_cli>\";ECSNAP_PLUGIN_FOLDER=\"$<TARGET_FILE_DIR:trade>\"")
set_property(SOURCE diff_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  "ECSNAP_GOLDEN_FOLDER=\"${PROJECT_SOURCE_DIR}/tests/golden/files\"")
set_property(SOURCE report_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  "ECSNAP_REPORT_DRIVER=\"${CMAKE_CURRENT_SOURCE_DIR}/report_driver.js\"")
ecsnap_slow_test(cli)
