find_package(CLI11 CONFIG REQUIRED)
add_subdirectory(page)

# Every source of the folder, so that the list cannot fall behind.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(ecsnap_cli ${sources})
set_target_properties(ecsnap_cli PROPERTIES OUTPUT_NAME ecsnap CXX_EXTENSIONS OFF)
target_link_libraries(ecsnap_cli PRIVATE ecsnap::interchange ecsnap_report_page CLI11::CLI11)
ecsnap_warnings(ecsnap_cli)
