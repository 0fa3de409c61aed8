# The manual's example, built as strict C99 against the shared library. It has a folder of its own, since
# enabling C would change the name of the C++ tests' precompiled header.
enable_language(C)
set(page ${PROJECT_SOURCE_DIR}/docs/c.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "```c\n([^`]*)```" block "${text}")
set(example "${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT heal.c CONTENT "@example@" @ONLY)
add_executable(ecsnap_c_example ${CMAKE_CURRENT_BINARY_DIR}/heal.c)
# The C++ driver links it, since only that one has the sanitizers' flags.
set_target_properties(ecsnap_c_example PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_link_libraries(ecsnap_c_example PRIVATE ecsnap::c)
ecsnap_warnings(ecsnap_c_example)
