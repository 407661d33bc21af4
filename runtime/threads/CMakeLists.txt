target_sources(quartet_runtime PRIVATE
  dense_product.cpp fork.cpp in_place.cpp loop_team.cpp packed_run.cpp region.cpp scatter.cpp speculation.cpp stack.cpp
  sweep_run.cpp undo_log.cpp)
quartet_kernel_source(output.cpp)
