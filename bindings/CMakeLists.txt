# The C library, and the Python module that is made of the same objects.
add_library(ecsnap_c_objects OBJECT
  c/src/arrow_export.cpp c/src/calls.cpp c/src/column.cpp c/src/described_layout.cpp c/src/edits.cpp
  c/src/keyed_layout.cpp c/src/leaf_columns.cpp c/src/nested_columns.cpp c/src/rows.cpp c/src/saves.cpp c/src/stream.cpp
  c/src/values.cpp)
set_target_properties(ecsnap_c_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ${ECSNAP_UNITY})
target_compile_definitions(ecsnap_c_objects PRIVATE ECSNAP_C_BUILD)
target_include_directories(ecsnap_c_objects PUBLIC c/include)
target_link_libraries(ecsnap_c_objects PUBLIC ecsnap::interchange)
ecsnap_warnings(ecsnap_c_objects)

# The C++ inside stays hidden, so that it cannot clash with another copy in the process.
function(ecsnap_export_only target pattern)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    file(CONFIGURE OUTPUT ${target}.map CONTENT "{ global: ${pattern}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  endif()
endfunction()

if(ECSNAP_BUILD_C)
  file(STRINGS c/include/ecsnap/ecsnap.h abi_line REGEX "^#define ECSNAP_ABI_VERSION")
  string(REGEX MATCH "[0-9]+" abi "${abi_line}")
  add_library(ecsnap_c SHARED)
  add_library(ecsnap::c ALIAS ecsnap_c)
  set_target_properties(ecsnap_c PROPERTIES EXPORT_NAME c SOVERSION ${abi} LINKER_LANGUAGE CXX INSTALL_RPATH "${ecsnap_origin}")
  target_link_libraries(ecsnap_c PRIVATE $<BUILD_INTERFACE:ecsnap_c_objects>)
  target_include_directories(ecsnap_c INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/c/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  ecsnap_export_only(ecsnap_c "ecsnap_*")
  install(TARGETS ecsnap_c EXPORT ecsnap-targets)
  install(DIRECTORY c/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endif()

if(ECSNAP_BUILD_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  Python_add_library(ecsnap_python MODULE python/src/conversion.cpp python/src/module.cpp)
  # Beside a copy of the package's sources, the module can be imported from the build folder.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/python/ecsnap)
  set_target_properties(ecsnap_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY $<1:${package}>
    CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET hidden UNITY_BUILD ${ECSNAP_UNITY})
  if(NOT WIN32)
    set_target_properties(ecsnap_python PROPERTIES SUFFIX .abi3.so)
  endif()
  target_compile_definitions(ecsnap_python PRIVATE Py_LIMITED_API=0x030B0000)
  target_link_libraries(ecsnap_python PRIVATE ecsnap_c_objects)
  ecsnap_export_only(ecsnap_python PyInit__native)
  ecsnap_warnings(ecsnap_python)
  if(SKBUILD)
    target_link_options(ecsnap_python PRIVATE $<$<PLATFORM_ID:Linux>:-static-libstdc++ -static-libgcc>)
    install(TARGETS ecsnap_python LIBRARY DESTINATION ecsnap COMPONENT python)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python/ecsnap python/ecsnap/*.py)
  foreach(source ${sources})
    configure_file(python/ecsnap/${source} ${package}/${source} COPYONLY)
  endforeach()
endif()
