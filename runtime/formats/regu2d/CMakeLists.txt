target_sources(quartet_runtime PRIVATE arrangement.cpp partition.cpp pattern.cpp quads.cpp regu2d.cpp tuning.cpp)
quartet_kernel_source(kernel.cpp)
