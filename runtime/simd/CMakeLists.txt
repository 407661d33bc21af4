# Only Highway's headers are used, so users' programs do not link it.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
target_include_directories(quartet_runtime SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
target_sources(quartet_runtime PRIVATE buffer.cpp hash.cpp hash_avx2.cpp isa.cpp)
set_source_files_properties(hash_avx2.cpp TARGET_DIRECTORY quartet_runtime PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(hash_avx2.cpp TARGET_DIRECTORY quartet_runtime PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

# Adds a file that Highway compiles for each target. With sanitizers it is left unoptimised: see dispatch.h.
function(quartet_kernel_source source)
  target_sources(quartet_runtime PRIVATE ${source})
  set_source_files_properties(${CMAKE_CURRENT_SOURCE_DIR}/${source} TARGET_DIRECTORY quartet_runtime PROPERTIES
                              SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<BOOL:${QUARTET_SANITIZE}>:-O0>)
endfunction()
