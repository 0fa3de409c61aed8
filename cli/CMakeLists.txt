find_package(CLI11 CONFIG REQUIRED)
add_subdirectory(page)

add_executable(ecsnap_cli
  src/convert.cpp src/diff.cpp src/diff_printer.cpp src/dump.cpp src/hash.cpp src/input.cpp src/inspect.cpp
  src/journals.cpp src/json_parts.cpp src/limit_flags.cpp src/lookup.cpp src/main.cpp src/migrate.cpp src/output.cpp
  src/patch.cpp src/report.cpp src/report_command.cpp src/report_world.cpp src/rewrite.cpp src/salvage.cpp src/set.cpp
  src/terminal.cpp src/tree.cpp src/verify.cpp)
if(WIN32)
  target_sources(ecsnap_cli PRIVATE src/process_windows.cpp)
  set_source_files_properties(src/process_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(ecsnap_cli PRIVATE src/process_posix.cpp)
endif()
set_target_properties(ecsnap_cli PROPERTIES OUTPUT_NAME ecsnap CXX_EXTENSIONS OFF UNITY_BUILD ${ECSNAP_UNITY})
# CLI11 is slow to optimise, and nothing is gained by that.
set_source_files_properties(src/main.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
target_link_libraries(ecsnap_cli PRIVATE ecsnap::interchange ecsnap_report_page CLI11::CLI11 Threads::Threads)
ecsnap_warnings(ecsnap_cli)
