# ecsnap_add_plugin(<name> [STATIC] <source>...)
#
# Builds the sources, one of which has ECSNAP_PLUGIN, as a library for Snapshotter::load_plugin. With STATIC it is a
# library to link into the program, which then declares it with ECSNAP_IMPORT_PLUGIN(<name>).
function(ecsnap_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC" "" "")
  if(arg_STATIC)
    string(MAKE_C_IDENTIFIER "${name}" identifier)
    add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
    target_compile_definitions(${name} PRIVATE ECSNAP_DETAIL_STATIC_PLUGIN=${identifier})
  else()
    add_library(${name} MODULE ${arg_UNPARSED_ARGUMENTS})
    set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    if(APPLE)
      target_link_options(${name} PRIVATE "LINKER:-exported_symbol,_ecsnap_plugin")
    elseif(NOT WIN32)
      # Hidden visibility still exports some of the standard library's statics, and one of those would keep the
      # library mapped for good.
      set(script "${CMAKE_CURRENT_BINARY_DIR}/${name}.exports")
      file(GENERATE OUTPUT "${script}" CONTENT "{ global: ecsnap_plugin; local: *; };\n")
      target_link_options(${name} PRIVATE "LINKER:--version-script=${script}")
    endif()
  endif()
  # It may include <ecsnap/ecsnap.hpp> and <ecsnap/entt.hpp>, but links no codec.
  target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:ecsnap::entt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${name} PRIVATE ecsnap::plugins ecsnap::backends ecsnap::adapters)
endfunction()
