# Compiles every C++ block of the README and the manual, and the public headers among foreign macros.
find_package(EnTT CONFIG REQUIRED)
find_package(cereal CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)
find_program(ECSNAP_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
# The tutorial has a test of its own, in examples/tutorial.
list(FILTER pages EXCLUDE REGEX "/(flecs|tutorial).md$")
set(source ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp)
add_test(NAME manual_extract COMMAND ${ECSNAP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/extract.py ${source} game.hpp ${pages})

# Never built. It knows the folders of the headers.
add_library(ecsnap_manual_headers INTERFACE)
target_link_libraries(ecsnap_manual_headers INTERFACE ecsnap::interchange ecsnap::entt EnTT::EnTT cereal::cereal
  Eigen3::Eigen glm::glm)
set(folders "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:ecsnap_manual_headers,INTERFACE_INCLUDE_DIRECTORIES>>")
add_test(NAME manual COMMAND_EXPAND_LISTS COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Werror=unused-result
  -Wno-return-type -I${PROJECT_SOURCE_DIR}/tests "-I$<JOIN:${folders},;-I>" ${source})

if(TARGET ecsnap_found_flecs)
  add_custom_command(OUTPUT flecs.cpp DEPENDS extract.py ${PROJECT_SOURCE_DIR}/docs/flecs.md
    COMMAND ${ECSNAP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/extract.py flecs.cpp flecs_game.hpp ${PROJECT_SOURCE_DIR}/docs/flecs.md)
  add_library(ecsnap_manual_flecs OBJECT flecs.cpp)
  target_include_directories(ecsnap_manual_flecs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(ecsnap_manual_flecs PRIVATE ecsnap::flecs ecsnap_found_flecs)
endif()

# A standard library need not survive the macros itself, so the headers that ecsnap uses come before them.
set(patterns core formatters archive backends migrations plugins snapshots worlds saves running adapters interchange)
list(TRANSFORM patterns REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/include/*.hpp")
file(GLOB_RECURSE headers ${patterns})
set(standard_includes "")
foreach(header ${headers})
  file(STRINGS ${header} lines REGEX "^#include <[a-z_]+>")
  list(APPEND standard_includes ${lines})
endforeach()
list(REMOVE_DUPLICATES standard_includes)
list(JOIN standard_includes "\n" standard_includes)
file(CONFIGURE OUTPUT standard_headers.hpp CONTENT "${standard_includes}\n")
add_test(NAME macros COMMAND_EXPAND_LISTS COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${CMAKE_CURRENT_BINARY_DIR}
  "-I$<JOIN:${folders},;-I>" ${CMAKE_CURRENT_SOURCE_DIR}/macros.cpp)
set_tests_properties(macros PROPERTIES LABELS slow)
set_tests_properties(manual_extract PROPERTIES FIXTURES_SETUP manual_source LABELS slow)
set_tests_properties(manual PROPERTIES FIXTURES_REQUIRED manual_source LABELS slow)
