target_sources(quartet_runtime PRIVATE inspectors.cpp loop.cpp work.cpp)
