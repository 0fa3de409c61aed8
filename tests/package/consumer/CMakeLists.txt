cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

find_package(ecsnap 1.0 CONFIG REQUIRED)
# Several parts of one project may each ask for the package.
find_package(ecsnap CONFIG REQUIRED)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE ecsnap::ecsnap)
target_compile_options(consumer PRIVATE -fno-exceptions -fno-rtti -Wall -Wextra -Werror)
# As system headers, ecsnap's would have their warnings hidden.
set_target_properties(consumer PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
