# A run that is saved and resumed by another process must end in the same bytes as one that never stopped.
function(simulate)
  execute_process(COMMAND ${PROGRAM} ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

simulate(1000 straight.snap)
file(SHA256 straight.snap expected)

# The other stops make sure that the normal distribution is saved both with and without a spare value.
foreach(stop 500 501 502 503)
  math(EXPR rest "1000 - ${stop}")
  simulate(${stop} stopped.snap)
  simulate(${rest} resumed.snap stopped.snap)
  file(SHA256 stopped.snap stopped)
  file(SHA256 resumed.snap resumed)
  if(NOT resumed STREQUAL expected OR stopped STREQUAL expected)
    message(FATAL_ERROR "${stop} and ${rest} steps do not give the state of 1000")
  endif()
endforeach()
