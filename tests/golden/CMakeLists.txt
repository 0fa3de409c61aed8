ecsnap_test(golden costs_test.cpp formats_test.cpp golden_test.cpp worlds.cpp)
set_source_files_properties(costs_test.cpp golden_test.cpp generate.cpp PROPERTIES COMPILE_DEFINITIONS
  "ECSNAP_GOLDEN_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")

if(TARGET ecsnap_interchange)
  add_executable(ecsnap_golden_generator EXCLUDE_FROM_ALL generate.cpp worlds.cpp)
  ecsnap_test_settings(ecsnap_golden_generator)
  target_link_libraries(ecsnap_golden_generator PRIVATE ecsnap::interchange)
endif()

if(ECSNAP_BUILD_CLI AND (CMAKE_CROSSCOMPILING OR NOT WIN32))
  add_test(NAME same_bytes
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/same_bytes.sh ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:ecsnap_cli>)
endif()

if(ECSNAP_BUILD_CLI AND NOT CMAKE_CROSSCOMPILING)
  # The system's own comes first, since it is the one that sees the system's packages.
  find_program(ECSNAP_PYTHON python3 HINTS /usr/bin REQUIRED)
  add_test(NAME second_reader
    COMMAND ${ECSNAP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py $<TARGET_FILE:ecsnap_cli>)
endif()
