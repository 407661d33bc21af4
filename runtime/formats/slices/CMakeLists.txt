target_sources(quartet_runtime PRIVATE general.cpp ranking.cpp slices.cpp slicing.cpp traversal.cpp values.cpp)
# The loop hints of a warp's product are Clang's.
set_source_files_properties(slices.cpp TARGET_DIRECTORY quartet_runtime PROPERTIES COMPILE_OPTIONS -Wno-unknown-pragmas)
# A root that may set errno is not vectorised.
set_source_files_properties(traversal.cpp TARGET_DIRECTORY quartet_runtime PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-Wno-unknown-pragmas"
  SKIP_PRECOMPILE_HEADERS ON)
