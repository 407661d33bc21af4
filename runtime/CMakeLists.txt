# It makes no OpenMP call of its own: see quartet/description.h. The archive is for Quartet's own programs and for
# static links.
add_library(quartet_runtime STATIC formats/registry.cpp)
set_target_properties(quartet_runtime PROPERTIES OUTPUT_NAME quartet)
target_compile_options(quartet_runtime PRIVATE -fno-semantic-interposition)
target_include_directories(quartet_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                           PRIVATE ${PROJECT_SOURCE_DIR})
target_precompile_headers(quartet_runtime PRIVATE
  <algorithm> <array> <atomic> <complex> <functional> <map> <memory> <memory_resource> <optional> <span> <string> <vector>)
add_subdirectory(support)
add_subdirectory(simd)
add_subdirectory(tracking)
add_subdirectory(formats)
add_subdirectory(distributions)
add_subdirectory(loop)
add_subdirectory(dependence)
add_subdirectory(plans)
add_subdirectory(residency)
add_subdirectory(threads)
add_subdirectory(fusion)
add_subdirectory(mesh)
add_subdirectory(engine)
add_subdirectory(device)
add_subdirectory(cuda)
add_subdirectory(matrix)

# What users' programs link, so that a process has one runtime however many of its libraries have foralls. It stays
# loaded, with its plans and its report, when they are closed.
function(add_shared_runtime target archive name)
  set(exports ${PROJECT_SOURCE_DIR}/runtime/exports.map)
  add_library(${target} SHARED $<TARGET_OBJECTS:${archive}>)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE LINKER:-z,nodelete,-z,defs,-Bsymbolic-functions,--version-script=${exports})
endfunction()

if(QUARTET_BUILD_COMPILER)
  add_shared_runtime(quartet_shared quartet_runtime quartet)
endif()
add_subdirectory(ranks)
