target_sources(quartet_runtime PRIVATE choice.cpp layout.cpp local_products.cpp mesh_run.cpp)
