target_sources(quartet_runtime PRIVATE crew.cpp in_place.cpp loop.cpp meeting.cpp original.cpp packed_run.cpp partition.cpp
                                       run.cpp scatter.cpp speculation.cpp sweep_run.cpp undo_log.cpp)
quartet_kernel_source(output.cpp)
target_sources(quartet_runtime PRIVATE block_run.cpp)
