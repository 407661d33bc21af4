target_sources(quartet_runtime PRIVATE axis.cpp distribution.cpp mesh_row.cpp)
