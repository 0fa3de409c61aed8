cmake_minimum_required(VERSION 3.21)
project(ecsnap VERSION 1.0.0 LANGUAGES CXX
  DESCRIPTION "Saves and restores the worlds of entity-component games and simulations")

option(ECSNAP_BUILD_CLI "Build the ecsnap command" ${PROJECT_IS_TOP_LEVEL})
option(ECSNAP_BUILD_TESTS "Build the tests" OFF)
option(ECSNAP_BUILD_EXAMPLES "Build the examples" OFF)
option(ECSNAP_BUILD_BENCH "Build the benchmark (needs EnTT and cereal)" OFF)
option(ECSNAP_WERROR "Treat warnings in ecsnap's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

foreach(folder core formatters archive backends migrations saves)
  add_subdirectory(${folder})
endforeach()

if(ECSNAP_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(ECSNAP_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(ECSNAP_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(ECSNAP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/package.cmake)
