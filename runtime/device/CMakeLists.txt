target_sources(quartet_runtime PRIVATE
  binding.cpp colouring.cpp compressed_rows.cpp device.cpp executor.cpp kept.cpp mirror.cpp run.cpp)
