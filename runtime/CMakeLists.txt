# Linked statically into users' programs. It makes no OpenMP call of its own: see quartet/team.h.
add_library(quartet_runtime STATIC formats/registry.cpp)
target_include_directories(quartet_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                           PRIVATE ${PROJECT_SOURCE_DIR})
add_subdirectory(support)
add_subdirectory(simd)
add_subdirectory(formats)
add_subdirectory(distributions)
add_subdirectory(overlap)
add_subdirectory(plans)
add_subdirectory(residency)
add_subdirectory(threads)
add_subdirectory(mesh)
add_subdirectory(matrix)
