target_sources(quartet_runtime PRIVATE
  address_map.cpp dependence_test.cpp footprint.cpp hazards.cpp touches.cpp write_map.cpp)
