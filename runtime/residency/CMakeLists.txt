target_sources(quartet_runtime PRIVATE residency.cpp)
