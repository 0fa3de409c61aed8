# One of four ranks is killed during a checkpoint. Three ranks, and six, must then end as a run that never stopped does.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/restart_test)
file(REMOVE_RECURSE ${folder})

# Sets `code` and `said`. The options keep Open MPI to this machine, however few cores it has.
macro(run ranks)
  execute_process(TIMEOUT 120 RESULT_VARIABLE code OUTPUT_VARIABLE said ERROR_VARIABLE complaints
    COMMAND ${MPIEXEC} --allow-run-as-root --oversubscribe --bind-to none -H localhost:${ranks} -n ${ranks}
      --mca plm_rsh_agent false --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader
      --mca mpi_yield_when_idle 1 ${PROGRAM} ${ARGN})
endmacro()

run(4 ${folder}/whole 55)
if(NOT code EQUAL 0 OR NOT said MATCHES "result [0-9]+")
  message(FATAL_ERROR "the whole run failed: ${said}${complaints}")
endif()
set(expected "starting after step 20\n${CMAKE_MATCH_0}\n")

foreach(ranks 3 6)
  run(4 ${folder}/${ranks} 55 30)
  if(code EQUAL 0 OR NOT EXISTS ${folder}/${ranks}/30/harbour-2.snap OR EXISTS ${folder}/${ranks}/30/harbour-6.snap)
    message(FATAL_ERROR "no rank was killed during the checkpoint: ${said}${complaints}")
  endif()
  run(${ranks} ${folder}/${ranks} 55)
  if(NOT code EQUAL 0 OR NOT said STREQUAL expected)
    message(FATAL_ERROR "${ranks} ranks said\n${said}${complaints}\nand not\n${expected}")
  endif()
endforeach()
file(REMOVE_RECURSE ${folder})
