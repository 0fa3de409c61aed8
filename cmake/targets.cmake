# Warnings are private to a target, so that a consumer inherits none.
function(ecsnap_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /bigobj /wd5030 $<$<BOOL:${ECSNAP_WERROR}>:/WX>)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
      $<$<BOOL:${ECSNAP_WERROR}>:-Werror>)
  endif()
  if(MINGW)
    target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # g++ 12 warns of an overlap inside std::string's own operator+.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# How an installed program or library names its own folder.
set(ecsnap_origin "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")

# Makes the current folder the library ecsnap::<name>. It sees only the headers of what it USES.
function(ecsnap_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  set(target ecsnap_${name})
  add_library(${target} ${arg_SOURCES})
  add_library(ecsnap::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
    UNITY_BUILD ${ECSNAP_UNITY})
  if(BUILD_SHARED_LIBS)
    # The templates in the headers reach into `detail`, which may change with any release.
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION}
      WINDOWS_EXPORT_ALL_SYMBOLS ON)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${ecsnap_origin}")
  endif()
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # The headers that only join one library folder to another are not installed.
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/internal)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/internal>)
  endif()
  target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Without this, position-independent code may not inline its own functions.
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  endif()
  ecsnap_warnings(${target})
  install(TARGETS ${target} EXPORT ecsnap-targets)
  install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()
