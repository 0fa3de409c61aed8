function(ecsnap_test_plugin name definition)
  ecsnap_add_plugin(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE ${definition})
  target_compile_options(${name} PRIVATE -O0)
  ecsnap_warnings(${name})
  add_dependencies(ecsnap_test_plugins ${name})
endfunction()

add_custom_target(ecsnap_test_plugins)
ecsnap_test_plugin(weather_1 WEATHER=1 weather.cpp)
ecsnap_test_plugin(weather_2 WEATHER=2 weather.cpp)
ecsnap_test_plugin(tax "" tax.cpp)
ecsnap_test_plugin(stale "" stale.cpp)
ecsnap_test_plugin(spells "" spells.cpp)
ecsnap_test_plugin(weather_linked WEATHER=1 STATIC weather.cpp)

set(faults VERSION FINGERPRINT NO_SYMBOL)
if(NOT WIN32)
  list(APPEND faults UNRESOLVED)  # A DLL with such a symbol does not link.
endif()
foreach(fault ${faults})
  string(TOLOWER impostor_${fault} name)
  add_library(${name} MODULE impostor.cpp)
  target_compile_definitions(${name} PRIVATE FAULT_${fault})
  add_dependencies(ecsnap_test_plugins ${name})
endforeach()

string(REGEX MATCH "-stdlib=[^ ]+" standard_library "${CMAKE_CXX_FLAGS}")
if(CMAKE_CROSSCOMPILING OR standard_library)
  set(ECSNAP_OTHER_COMPILER ${CMAKE_CXX_COMPILER})
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  find_program(ECSNAP_OTHER_COMPILER clang++)
else()
  find_program(ECSNAP_OTHER_COMPILER g++)
endif()
set(other_compiler ${ECSNAP_OTHER_COMPILER})
if(NOT other_compiler)
  message(WARNING "There is no second compiler, so the tests do not mix compilers")
  set(other_compiler ${CMAKE_CXX_COMPILER})
endif()

# Never built. It puts these sources in the compilation database, and knows the folders of their headers.
add_library(ecsnap_other_sources OBJECT EXCLUDE_FROM_ALL trade.cpp writer.cpp)
target_link_libraries(ecsnap_other_sources PRIVATE ecsnap::ecsnap)
set(folders "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:ecsnap_other_sources,INCLUDE_DIRECTORIES>>")
foreach(name trade writer)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${other_compiler} ${standard_library} -std=c++20 -O0 -fPIC -fvisibility=hidden
      "-I$<JOIN:${folders},;-I>" -MD -MT ${object} -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${object}
    DEPENDS ${name}.cpp DEPFILE ${object}.d COMMAND_EXPAND_LISTS VERBATIM)
endforeach()

ecsnap_test_plugin(trade "" ${CMAKE_CURRENT_BINARY_DIR}/trade.o)
add_executable(other_writer ${CMAKE_CURRENT_BINARY_DIR}/writer.o)
target_link_libraries(other_writer PRIVATE ecsnap::ecsnap)
set_target_properties(trade other_writer PROPERTIES LINKER_LANGUAGE CXX)

ecsnap_test(plugins class_test.cpp plugin_test.cpp)
target_link_libraries(test_plugins PRIVATE weather_linked)
add_dependencies(test_plugins ecsnap_test_plugins other_writer)
set_source_files_properties(class_test.cpp plugin_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "ECSNAP_PLUGIN_FOLDER=\"$<TARGET_FILE_DIR:trade>\";ECSNAP_PLUGIN_SUFFIX=\"${CMAKE_SHARED_MODULE_SUFFIX}\";ECSNAP_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>")
