target_sources(quartet_runtime PRIVATE loop.cpp meeting.cpp original.cpp run.cpp)
