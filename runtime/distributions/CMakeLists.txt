target_sources(quartet_runtime PRIVATE axis.cpp distribution.cpp local_matrices.cpp)
