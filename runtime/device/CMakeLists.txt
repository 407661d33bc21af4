target_sources(quartet_runtime PRIVATE
  binding.cpp device.cpp kept.cpp mirror.cpp rows_apart.cpp run.cpp slice_values.cpp slicing.cpp)
