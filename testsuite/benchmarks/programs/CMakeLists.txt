# The programs that the 'programs' suite starts, each as NAME-openmp and NAME-quartet beside quartet-bench.
function(add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;FLAGS")
  file(GLOB headers *.h)
  set(openmp ${CMAKE_CXX_COMPILER} -Wno-unknown-pragmas)
  set(quartet ${CMAKE_COMMAND} -E env QUARTET_CXX=${CMAKE_CXX_COMPILER} $<TARGET_FILE:quartet-c++>)
  foreach(build openmp quartet)
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}-${build})
    add_custom_command(
      OUTPUT ${program}
      COMMAND ${${build}} -std=c++17 -O3 -march=native -fopenmp algebra.cpp ${program_SOURCES} ${program_FLAGS}
              -o ${program}
      DEPENDS algebra.cpp ${program_SOURCES} ${headers} quartet-c++ quartet_runtime
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      VERBATIM)
    add_custom_target(make-${name}-${build} DEPENDS ${program})
    add_dependencies(quartet_bench make-${name}-${build})
  endforeach()
endfunction()

add_program(multigrid SOURCES multigrid.cpp cycle.cpp)
add_program(newton SOURCES newton.cpp krylov.cpp ilu.cpp)
if(MPI_C_FOUND)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_includes)
  add_program(slabs SOURCES slabs.cpp FLAGS -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX ${mpi_includes} ${MPI_C_LIBRARIES})
endif()
