target_sources(quartet_runtime PRIVATE variant.cpp)
quartet_kernel_source(block_kernel.cpp)
quartet_kernel_source(kernels.cpp)
