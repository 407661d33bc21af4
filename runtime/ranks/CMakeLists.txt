# These two send nothing, so tests and benchmarks can use them without MPI.
target_sources(quartet_runtime PRIVATE forecast.cpp ownership.cpp)
if(NOT MPI_FOUND OR NOT QUARTET_BUILD_COMPILER)
  return()
endif()

# The executor of --mpi. Apart from quartet_runtime, so that only programs built with --mpi link MPI. As there, a
# process has one shared copy, and the archive is for --static-runtime.
add_library(quartet_mpi STATIC
  account.cpp agreement.cpp dealer.cpp exchange.cpp faults.cpp halos.cpp inspection.cpp journal.cpp kept_schedule.cpp
  lifetime.cpp mesh_exchange.cpp partition.cpp pipeline.cpp placements.cpp replicas.cpp schedule.cpp shards.cpp split.cpp
  storage.cpp streams.cpp subloops.cpp transfer.cpp world.cpp writes.cpp)
target_compile_options(quartet_mpi PRIVATE -fno-semantic-interposition)
target_precompile_headers(quartet_mpi PRIVATE
  <algorithm> <functional> <map> <memory> <memory_resource> <optional> <span> <string> <vector> <mpi.h>)
add_shared_runtime(quartet_mpi_shared quartet_mpi quartet_mpi)
target_link_libraries(quartet_mpi_shared PRIVATE quartet_shared MPI::MPI_C)
set_target_properties(quartet_mpi_shared PROPERTIES
  INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON BUILD_RPATH_USE_ORIGIN ON)

# What each program and shared library has of its own.
add_library(quartet_ranks STATIC matrix.cpp module.cpp)

foreach(library quartet_mpi quartet_ranks)
  target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${library} PRIVATE _QUARTET_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(${library} PUBLIC quartet_runtime PRIVATE MPI::MPI_C)
endforeach()
