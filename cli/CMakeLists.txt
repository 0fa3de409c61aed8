find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

add_executable(ecsnap_cli src/commands.cpp src/inspect.cpp src/main.cpp src/migrate.cpp)
set_target_properties(ecsnap_cli PROPERTIES OUTPUT_NAME ecsnap CXX_EXTENSIONS OFF)
target_link_libraries(ecsnap_cli PRIVATE ecsnap::interchange CLI11::CLI11 nlohmann_json::nlohmann_json)
ecsnap_warnings(ecsnap_cli)
