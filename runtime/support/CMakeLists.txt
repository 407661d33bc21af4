find_path(JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
# Header-only, so users' programs need nothing of it.
target_include_directories(quartet_runtime SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
target_sources(quartet_runtime PRIVATE fatal.cpp hash.cpp report.cpp settings.cpp)
target_sources(quartet_runtime PRIVATE hash_avx2.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(hash_avx2.cpp TARGET_DIRECTORY quartet_runtime PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
