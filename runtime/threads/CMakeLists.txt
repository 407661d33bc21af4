target_sources(quartet_runtime PRIVATE block_run.cpp caller.cpp crew.cpp fork.cpp in_place.cpp packed_run.cpp
                                       partition.cpp region.cpp scatter.cpp speculation.cpp stack.cpp sweep_run.cpp
                                       undo_log.cpp)
quartet_kernel_source(output.cpp)
