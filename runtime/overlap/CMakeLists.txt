target_sources(quartet_runtime PRIVATE address_map.cpp footprint.cpp hazards.cpp referee.cpp touches.cpp)
