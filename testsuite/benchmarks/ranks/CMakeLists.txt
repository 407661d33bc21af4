# The programs that the 'ranks' suite starts. They lie beside quartet-bench.
function(add_solver name)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${CMAKE_COMMAND} -E env QUARTET_CXX=${CMAKE_CXX_COMPILER} $<TARGET_FILE:quartet-c++> ${ARGN} -std=c++20 -O3
            -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/translated_cg.cpp -o ${program}
    DEPENDS translated_cg.cpp solve.h ../joined_cg.h quartet-c++ quartet_ranks quartet_mpi quartet_runtime quartet_matrix
    VERBATIM)
  add_custom_target(make-${name} DEPENDS ${program})
  add_dependencies(quartet_bench make-${name})
endfunction()

add_solver(cg-on-threads)
add_solver(cg-on-ranks --mpi)

if(PETSC_INCLUDE_DIR AND petsc_real_LIBRARY)
  add_executable(cg-by-petsc petsc_cg.cpp)
  target_include_directories(cg-by-petsc PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(cg-by-petsc SYSTEM PRIVATE ${PETSC_INCLUDE_DIR})
  target_link_libraries(cg-by-petsc PRIVATE quartet_matrix ${petsc_real_LIBRARY} MPI::MPI_C)
  add_dependencies(quartet_bench cg-by-petsc)
endif()
