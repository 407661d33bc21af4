target_sources(quartet_runtime PRIVATE dag.cpp estimate.cpp pattern.cpp slicer.cpp values.cpp)
quartet_kernel_source(kernel.cpp)
