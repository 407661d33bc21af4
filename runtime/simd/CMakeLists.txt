# Only Highway's headers are used, so users' programs do not link it.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
target_include_directories(quartet_runtime SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
target_sources(quartet_runtime PRIVATE buffer.cpp isa.cpp)
