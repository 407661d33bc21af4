target_sources(quartet_runtime PRIVATE dag.cpp estimate.cpp kernel.cpp pattern.cpp slicer.cpp values.cpp)
