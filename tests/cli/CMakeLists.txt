ecsnap_test(cli command_test.cpp)
add_dependencies(test_cli ecsnap_cli)
set_source_files_properties(command_test.cpp PROPERTIES COMPILE_DEFINITIONS "ECSNAP_COMMAND=\"$<TARGET_FILE:ecsnap_cli>\"")
