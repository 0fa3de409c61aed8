find_package(CLI11 CONFIG REQUIRED)
add_subdirectory(page)

# Every source of the folder, so that the list cannot fall behind.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(ecsnap_cli ${sources})
set_target_properties(ecsnap_cli PROPERTIES OUTPUT_NAME ecsnap CXX_EXTENSIONS OFF UNITY_BUILD ${ECSNAP_UNITY}
  UNITY_BUILD_BATCH_SIZE 12)
# CLI11 is slow to optimise, and nothing is gained by that.
set_source_files_properties(src/main.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
target_link_libraries(ecsnap_cli PRIVATE ecsnap::interchange ecsnap_report_page CLI11::CLI11)
ecsnap_warnings(ecsnap_cli)
