target_sources(quartet_runtime PRIVATE mixed.cpp zones.cpp)
