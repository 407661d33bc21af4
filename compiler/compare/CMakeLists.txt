add_library(quartet_compare STATIC
  benchmark.cpp compare.cpp expected_output.cpp input.cpp options.cpp page.cpp program.cpp progress.cpp ranking.cpp
  records.cpp report.cpp table.cpp variants.cpp)
add_option_table(quartet_compare options.td)
target_link_libraries(quartet_compare PUBLIC quartet_pictures OpenMP::OpenMP_CXX)
target_precompile_headers(quartet_compare PRIVATE
  <algorithm> <filesystem> <functional> <map> <set> <clang/Basic/SourceLocation.h> <llvm/ADT/StringExtras.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>)

# What the command needs when it runs.
set(support ${PROJECT_BINARY_DIR}/lib/quartet/compare)
configure_file(support/product.cpp ${support}/product.cpp COPYONLY)
add_library(quartet_false_clock MODULE support/false_clock.cpp)
set_target_properties(quartet_false_clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${support})
add_dependencies(quartet_compare quartet_false_clock)
