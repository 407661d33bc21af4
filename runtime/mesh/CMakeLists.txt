target_sources(quartet_runtime PRIVATE choice.cpp layout.cpp mesh_product.cpp mesh_run.cpp)
