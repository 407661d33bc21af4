target_sources(quartet_runtime PRIVATE block_run.cpp crew.cpp in_place.cpp packed_run.cpp partition.cpp scatter.cpp
                                       speculation.cpp sweep_run.cpp undo_log.cpp)
quartet_kernel_source(output.cpp)
