cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(ECSNAP_FOLDER)
  add_subdirectory(${ECSNAP_FOLDER} ecsnap)
elseif(ECSNAP_URL)
  include(FetchContent)
  FetchContent_Declare(ecsnap GIT_REPOSITORY ${ECSNAP_URL} GIT_TAG ${ECSNAP_TAG})
  FetchContent_MakeAvailable(ecsnap)
elseif(ONLY_PLUGIN)
  find_package(ecsnap 1.0 CONFIG REQUIRED COMPONENTS plugins)
  ecsnap_add_plugin(weather weather.cpp)
  return()
else()
  find_package(ecsnap 1.0 CONFIG REQUIRED)
  # Several parts of one project may each ask for the package.
  find_package(ecsnap CONFIG REQUIRED)
endif()

foreach(target core formatters archive backends migrations plugins saves entt ecsnap)
  if(NOT TARGET ecsnap::${target})
    message(FATAL_ERROR "Release 1.0 had the target ecsnap::${target}")
  endif()
endforeach()

set(options -fno-exceptions -Wall -Wextra -Werror)
# UndefinedBehaviorSanitizer checks the library's virtual calls through the type information of this program's classes.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*undefined")
  list(APPEND options -fno-rtti)
endif()

add_library(consumer_code OBJECT consumer.cpp)
target_link_libraries(consumer_code PUBLIC ecsnap::ecsnap)
target_compile_options(consumer_code PRIVATE ${options})
# As system headers, ecsnap's would have their warnings hidden.
set_target_properties(consumer_code PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
add_executable(consumer)
target_link_libraries(consumer PRIVATE consumer_code)

ecsnap_add_plugin(weather weather.cpp)
target_compile_options(weather PRIVATE ${options})
set_target_properties(weather PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
target_compile_definitions(consumer_code PRIVATE "WEATHER_PLUGIN=\"$<TARGET_FILE:weather>\"")
add_dependencies(consumer weather)

# In release 1.0, ecsnap::saves was enough for a whole program.
add_executable(consumer_of_saves $<TARGET_OBJECTS:consumer_code>)
target_link_libraries(consumer_of_saves PRIVATE ecsnap::saves)

if(CONVERTER)
  find_package(ecsnap CONFIG REQUIRED COMPONENTS interchange)
  add_executable(converter converter.cpp)
  target_link_libraries(converter PRIVATE ecsnap::interchange)
  target_compile_options(converter PRIVATE ${options})
  set_target_properties(converter PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
endif()
