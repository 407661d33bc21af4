target_sources(quartet_runtime PRIVATE ranking.cpp slices.cpp slicing.cpp)
# The loop hints of a warp's product are Clang's.
set_source_files_properties(slices.cpp TARGET_DIRECTORY quartet_runtime PROPERTIES COMPILE_OPTIONS -Wno-unknown-pragmas)
