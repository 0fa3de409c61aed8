if(ECSNAP_BUILD_C)
  ecsnap_test(c_api c_api_test.cpp)
  target_link_libraries(test_c_api PRIVATE ecsnap_c_objects)
  add_subdirectory(c_example)
  add_dependencies(test_c_api ecsnap_c_example)
  set_source_files_properties(c_api_test.cpp PROPERTIES COMPILE_DEFINITIONS
    "ECSNAP_C_EXAMPLE=\"$<TARGET_FILE:ecsnap_c_example>\"")
endif()

if(TARGET ecsnap_python AND TARGET ecsnap_cli)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  find_program(ECSNAP_PYTHON python3 HINTS /usr/bin REQUIRED)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES LABELS slow COST 50 ENVIRONMENT
    "AWS_EC2_METADATA_DISABLED=true;PYTHONPATH=${PROJECT_BINARY_DIR}/bindings/python;ECSNAP_COMMAND=$<TARGET_FILE:ecsnap_cli>;ECSNAP_READER_PYTHON=${ECSNAP_PYTHON}")
else()
  add_test(NAME python COMMAND ${CMAKE_COMMAND} -E echo "skipped: it needs ECSNAP_BUILD_PYTHON and ECSNAP_BUILD_CLI")
  set_tests_properties(python PROPERTIES LABELS slow SKIP_REGULAR_EXPRESSION skipped)
endif()
