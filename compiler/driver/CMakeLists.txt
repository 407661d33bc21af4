add_library(quartet_driver STATIC
  arguments.cpp backend.cpp backend_macros.cpp comparison_options.cpp compile.cpp coverage.cpp files.cpp frontend.cpp
  hash_lines.cpp installation.cpp offloading.cpp options.cpp process.cpp rewriter.cpp runtime_include.cpp survey.cpp
  translation.cpp)
target_link_libraries(quartet_driver PUBLIC quartet_compiler)
# Its time goes into Clang and the back end, so optimising it would only slow the build.
target_compile_options(quartet_driver PUBLIC -O0)
# These two read all of a preprocessed source.
set_source_files_properties(hash_lines.cpp survey.cpp PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "QUARTET_VERSION=\"${PROJECT_VERSION}\";QUARTET_CLANG_PATH=\"${LLVM_TOOLS_BINARY_DIR}/clang++\";QUARTET_SYSTEM_LIBRARIES=\"${QUARTET_SYSTEM_LIBRARIES}\";QUARTET_MPI_LIBRARIES=\"${QUARTET_MPI_LIBRARIES}\"")
