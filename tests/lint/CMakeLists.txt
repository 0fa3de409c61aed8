add_test(NAME public_api_only COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/includes.sh ${PROJECT_SOURCE_DIR})

# The same check, on a tree that it must refuse.
set(tree ${CMAKE_CURRENT_BINARY_DIR}/faulty)
file(WRITE ${tree}/adapters/a.hpp "#include \"ecsnap/core/detail/pool.hpp\"\n")
file(WRITE ${tree}/bindings/d.cpp "#include \"worlds/stager.hpp\"\n")
file(WRITE ${tree}/cli/b.cpp "#include \"snapshots/sources.hpp\"\n")
file(WRITE ${tree}/examples/c.cpp "ecsnap::detail::Bytes bytes;\n")
add_test(NAME public_api_check_fails COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/includes.sh ${tree})
set_tests_properties(public_api_check_fails PROPERTIES PASS_REGULAR_EXPRESSION "a\\.hpp.*d\\.cpp.*b\\.cpp.*c\\.cpp.*reach into")

add_test(NAME exceptions_optional WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/exceptions.sh
    adapters archive backends core formatters migrations plugins running saves snapshots worlds)
file(WRITE ${tree}/core/e.cpp "  try {\n")
add_test(NAME exceptions_check_fails COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/exceptions.sh ${tree})
set_tests_properties(exceptions_check_fails PROPERTIES PASS_REGULAR_EXPRESSION "e\\.cpp.*need exceptions")
