target_sources(quartet_runtime PRIVATE column_order.cpp cost_model.cpp cuts.cpp survey.cpp value_coding.cpp)
add_subdirectory(csr)
add_subdirectory(dag)
add_subdirectory(regu2d)
