# The libFuzzer targets of `./dev fuzz`. They need Clang, and are built only when asked for by name.
function(quartet_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;LIBRARIES")
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp ${fuzzer_SOURCES})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
  target_link_libraries(fuzz_${name} PRIVATE ${fuzzer_LIBRARIES} -fsanitize=fuzzer)
endfunction()

quartet_fuzzer(matrix_market LIBRARIES quartet_matrix)
quartet_fuzzer(harwell_boeing LIBRARIES quartet_matrix)

# The parser's own sources, since the rest of the translator takes minutes to build.
quartet_fuzzer(directives LIBRARIES LLVM
  SOURCES ${PROJECT_SOURCE_DIR}/compiler/directives/directive.cpp ${PROJECT_SOURCE_DIR}/compiler/source/writer.cpp)
target_include_directories(fuzz_directives SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
