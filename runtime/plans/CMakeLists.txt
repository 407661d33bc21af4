target_sources(quartet_runtime PRIVATE check.cpp choice.cpp cover.cpp fingerprint.cpp holds.cpp inspector.cpp
                                       packed_product.cpp plan.cpp watch.cpp)
