# Plays the three releases against each other's saves, with and without the mod.
cmake_minimum_required(VERSION 3.21)

set(shipped "${CMAKE_CURRENT_LIST_DIR}/shipped")
file(REMOVE_RECURSE "${SCRATCH}")
file(MAKE_DIRECTORY "${SCRATCH}")

# game(<release> <argument>... [PRINTS <line>... | FAILS <pattern>])
function(game release)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FAILS" "PRINTS")
  execute_process(COMMAND "${RELEASE_${release}}" ${arg_UNPARSED_ARGUMENTS} WORKING_DIRECTORY "${SCRATCH}"
    RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE errors OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(JOIN arg_PRINTS "\n" expected)
  if(DEFINED arg_FAILS AND result EQUAL 1 AND errors MATCHES "${arg_FAILS}")
    return()
  elseif(DEFINED arg_FAILS OR NOT result EQUAL 0 OR NOT "${output}" STREQUAL "${expected}")
    message(FATAL_ERROR "release ${release}, ${arg_UNPARSED_ARGUMENTS}: exit ${result}\n${output}\n${errors}\n"
      "expected:\n${expected}${arg_FAILS}")
  endif()
endfunction()

set(copper "ran com.game.copper")
set(third "ran com.game.split-player" "ran com.game.position.v1->com.game.position.v2")

game(1 new 1.snap PRINTS "Ada at 1 2, 80 hp, 5 gold")
game(2 new 2.snap PRINTS "Brom at 3 4 5, 90 hp, 750 copper")
game(3 new 3.snap PRINTS "Cleo at 600 700 800 cm, 100 hp, 25 copper")

# Each release's save loads in every later one: those just written, and those that are checked in.
foreach(folder "${SCRATCH}" "${shipped}")
  game(1 show "${folder}/1.snap" PRINTS "Ada at 1 2, 80 hp, 5 gold")
  game(2 show "${folder}/1.snap" PRINTS ${copper} "Ada at 1 2 10, 80 hp, 500 copper")
  game(3 show "${folder}/1.snap" PRINTS ${copper} ${third} "Ada at 100 200 1000 cm, 80 hp, 500 copper")
  game(2 show "${folder}/2.snap" PRINTS "Brom at 3 4 5, 90 hp, 750 copper")
  game(3 show "${folder}/2.snap" PRINTS ${third} "Brom at 300 400 500 cm, 90 hp, 750 copper")
endforeach()
game(3 show 3.snap PRINTS "Cleo at 600 700 800 cm, 100 hp, 25 copper")
game(2 show 3.snap FAILS "a newer build of the game saved it")

# No migration runs twice.
file(COPY_FILE "${shipped}/1.snap" "${SCRATCH}/old.snap")
game(3 play old.snap PRINTS ${copper} ${third} "Ada at 200 200 1000 cm, 80 hp, 600 copper")
game(3 play old.snap PRINTS "Ada at 300 200 1000 cm, 80 hp, 700 copper")

# The mod is added, removed for two releases, and put back.
set(keeping "keeping the data of com.mod.pets")
game(1 play 1.snap "${MOD}" PRINTS "ran com.mod.adopt" "Ada at 2 2, 80 hp, 6 gold" "Rex follows the hero")
game(2 play 1.snap PRINTS ${copper} ${keeping} "Ada at 3 2 10, 80 hp, 700 copper")
game(3 play 1.snap PRINTS ${third} ${keeping} "Ada at 400 200 1000 cm, 80 hp, 800 copper")
game(3 play 1.snap "${MOD}" PRINTS "Ada at 500 200 1000 cm, 80 hp, 900 copper" "Rex follows the hero")

game(2 guard "${shipped}/1.schemas")
game(3 guard "${shipped}/1.schemas")
game(3 guard "${shipped}/2.schemas")
game(1 guard "${shipped}/2.schemas" FAILS "com.game.player.v1.*no longer registered")

file(REMOVE_RECURSE "${SCRATCH}")
