# The benchmark builds this too, without the tests.
find_package(ZLIB REQUIRED)
add_library(ecsnap_crafted STATIC foreign.cpp forge.cpp tables.cpp values.cpp ../archive/pieces.cpp)
target_include_directories(ecsnap_crafted PUBLIC ${PROJECT_SOURCE_DIR}/tests PRIVATE ${PROJECT_SOURCE_DIR}/archive/src)
target_link_libraries(ecsnap_crafted PUBLIC ecsnap::ecsnap ecsnap::interchange PRIVATE ZLIB::ZLIB)
ecsnap_warnings(ecsnap_crafted)
# Only the registered types are timed, and optimising the rest takes long.
set_source_files_properties(foreign.cpp tables.cpp ../archive/pieces.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
