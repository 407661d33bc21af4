find_path(JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
# Header-only, so users' programs need nothing of it.
target_include_directories(quartet_runtime SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
target_sources(quartet_runtime PRIVATE extents.cpp fatal.cpp memory_limit.cpp report.cpp settings.cpp)
