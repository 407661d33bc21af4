# These two send nothing, so tests and benchmarks can use them without MPI.
target_sources(quartet_runtime PRIVATE forecast.cpp ownership.cpp)
if(NOT MPI_FOUND)
  return()
endif()

# The executor of --mpi. Apart from quartet_runtime, so that only programs built with --mpi link MPI.
add_library(quartet_ranks STATIC
  account.cpp agreement.cpp dealer.cpp exchange.cpp halos.cpp inspection.cpp journal.cpp kept_schedule.cpp lifetime.cpp
  mesh_exchange.cpp partition.cpp placements.cpp replicas.cpp schedule.cpp shards.cpp split.cpp storage.cpp streams.cpp
  subloops.cpp  transfer.cpp world.cpp writes.cpp
  matrix.cpp wrapped_io.cpp)
target_include_directories(quartet_ranks PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(quartet_ranks PRIVATE _QUARTET_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(quartet_ranks PUBLIC quartet_runtime PRIVATE MPI::MPI_C)
target_precompile_headers(quartet_ranks PRIVATE
  <algorithm> <functional> <map> <memory> <memory_resource> <optional> <span> <string> <vector> <mpi.h>)
