find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(quartet_bench
  benchmark.cpp chart.cpp launch.cpp main.cpp product.cpp scoreboard.cpp table.cpp
  peers/openmp_solvers.cpp peers/peers.cpp
  suites/ablation.cpp suites/costs.cpp suites/deduplication.cpp suites/enumerations.cpp suites/products.cpp
  suites/programs.cpp suites/ranks.cpp suites/solvers.cpp suites/sweeps.cpp)
set_target_properties(quartet_bench PROPERTIES OUTPUT_NAME quartet-bench)
target_include_directories(quartet_bench PRIVATE ${PROJECT_SOURCE_DIR})
# The peers get this processor's whole instruction set. Translated code needs no -march.
target_compile_options(quartet_bench PRIVATE -O3 -march=native)
target_link_libraries(quartet_bench PRIVATE quartet_runtime quartet_matrix OpenMP::OpenMP_CXX)
# Without its compile options, which would turn optimisation off.
target_link_libraries(quartet_bench PRIVATE $<LINK_ONLY:quartet_pictures>)

function(add_translated source)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${source}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CMAKE_COMMAND} -E env QUARTET_CXX=${CMAKE_CXX_COMPILER} $<TARGET_FILE:quartet-c++> ${ARGN}
            -std=c++20 -O3 -I${PROJECT_SOURCE_DIR} -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
    DEPENDS ${source} quartet-c++
    DEPFILE ${object}.d
    VERBATIM)
  target_sources(quartet_bench PRIVATE ${object})
endfunction()

add_translated(translated_product.cpp)
add_translated(translated_solvers.cpp)
add_translated(translated_sweeps.cpp)
add_translated(translated_shapes.cpp)
add_translated(translated_terms.cpp)
add_translated(translated_grouped.cpp)
add_translated(translated_plain.cpp --no-grouping)

# Adds peers/NAME.cpp and any other SOURCES, if its header and all of its libraries are found.
function(add_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 peer "" "HEADER" "LIBRARIES;HINTS;SOURCES")
  string(TOUPPER ${name} upper)
  find_path(${upper}_INCLUDE_DIR ${peer_HEADER} HINTS ${peer_HINTS} PATH_SUFFIXES include eigen3 suitesparse)
  set(libraries "")
  foreach(library ${peer_LIBRARIES})
    find_library(${library}_LIBRARY ${library} HINTS ${peer_HINTS} PATH_SUFFIXES lib)
    list(APPEND libraries ${${library}_LIBRARY})
  endforeach()
  if("${${upper}_INCLUDE_DIR};${libraries}" MATCHES "-NOTFOUND")
    message(STATUS "The benchmarks leave out ${name}, which was not found")
    return()
  endif()
  target_sources(quartet_bench PRIVATE peers/${name}.cpp ${peer_SOURCES})
  target_compile_definitions(quartet_bench PRIVATE QUARTET_HAS_${upper})
  target_include_directories(quartet_bench SYSTEM PRIVATE ${${upper}_INCLUDE_DIR})
  target_link_libraries(quartet_bench PRIVATE ${libraries})
  list(TRANSFORM libraries REPLACE "(.*)/[^/]*" "LINKER:-rpath,\\1" OUTPUT_VARIABLE search_paths)
  target_link_options(quartet_bench PRIVATE ${search_paths})
endfunction()

add_peer(eigen HEADER Eigen/SparseCore)
add_peer(graphblas HEADER GraphBLAS.h LIBRARIES graphblas SOURCES peers/graphblas_solvers.cpp)
add_peer(librsb HEADER rsb.h LIBRARIES rsb)
add_peer(mkl HEADER mkl_spblas.h LIBRARIES mkl_intel_lp64 mkl_gnu_thread mkl_core HINTS $ENV{MKLROOT}
         SOURCES peers/mkl_solver.cpp)
find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_peer(petsc HEADER petscmat.h LIBRARIES petsc_real HINTS /usr/include/petsc)
  target_link_libraries(quartet_bench PRIVATE MPI::MPI_C)
  add_subdirectory(ranks)
endif()
add_subdirectory(programs)

# A conda prefix has an OpenMP library of its own beside MKL. All contenders must share the compiler's.
list(GET OpenMP_CXX_LIBRARIES 0 openmp_library)
file(REAL_PATH ${openmp_library} openmp_library)
cmake_path(GET openmp_library PARENT_PATH openmp_folder)
set_target_properties(quartet_bench PROPERTIES SKIP_BUILD_RPATH ON)
target_link_options(quartet_bench BEFORE PRIVATE LINKER:-rpath,${openmp_folder})
# GCC finds an uninitialised vector in its own AVX-512 header.
set_property(SOURCE peers/eigen.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-uninitialized)
