target_sources(quartet_runtime PRIVATE binding.cpp device.cpp kept.cpp mirror.cpp run.cpp)
