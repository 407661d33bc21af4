target_sources(quartet_runtime PRIVATE arrangement.cpp balance.cpp estimate.cpp features.cpp kernel.cpp partition.cpp
                                       pattern.cpp regu2d.cpp tuning.cpp)
