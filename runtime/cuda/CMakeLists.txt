target_sources(quartet_runtime PRIVATE api.cpp gpu.cpp)

# Apart from quartet_runtime, because it takes the place of LLVM's offloading library in each module built for a GPU.
add_library(quartet_cuda STATIC entry_points.cpp)
target_include_directories(quartet_cuda PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(quartet_cuda PRIVATE quartet_runtime)
set_target_properties(quartet_cuda PROPERTIES CXX_VISIBILITY_PRESET hidden)
