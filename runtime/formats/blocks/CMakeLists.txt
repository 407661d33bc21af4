target_sources(quartet_runtime PRIVATE blocks.cpp nodes.cpp pattern.cpp tuning.cpp values.cpp)
quartet_kernel_source(kernel.cpp)
