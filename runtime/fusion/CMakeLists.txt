target_sources(quartet_runtime PRIVATE group.cpp postponed.cpp turns.cpp)
