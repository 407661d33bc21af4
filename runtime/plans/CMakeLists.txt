target_sources(quartet_runtime PRIVATE check.cpp choice.cpp cover.cpp fingerprint.cpp holds.cpp inspector.cpp
                                       level_copy.cpp levels.cpp packed_product.cpp plan.cpp sweep.cpp watch.cpp)
