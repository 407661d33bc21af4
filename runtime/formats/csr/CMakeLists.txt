target_sources(quartet_runtime PRIVATE kernels.cpp)
