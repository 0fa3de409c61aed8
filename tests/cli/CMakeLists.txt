ecsnap_test(cli command_test.cpp)
add_dependencies(test_cli ecsnap_cli ecsnap_test_plugins)
set_source_files_properties(command_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "ECSNAP_COMMAND=\"$<TARGET_FILE:ecsnap_cli>\";ECSNAP_PLUGIN_FOLDER=\"$<TARGET_FILE_DIR:trade>\"")
