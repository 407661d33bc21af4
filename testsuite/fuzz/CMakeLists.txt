# The libFuzzer targets of `./dev fuzz`. They need Clang, and are built only when asked for by name.
function(quartet_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;LIBRARIES")
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${fuzzer_SOURCES})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
  target_link_libraries(fuzz_${name} PRIVATE ${fuzzer_LIBRARIES} -fsanitize=fuzzer)
endfunction()

# A file's content picks its reader, so these differ only in their seeds.
foreach(name matrix_market harwell_boeing graphs binary)
  quartet_fuzzer(${name} SOURCES matrix_file.cpp LIBRARIES quartet_matrix)
endforeach()

# The parser's own sources, since the rest of the translator takes minutes to build.
quartet_fuzzer(directives LIBRARIES LLVM
  SOURCES directives.cpp ${PROJECT_SOURCE_DIR}/compiler/directives/directive.cpp
          ${PROJECT_SOURCE_DIR}/compiler/source/writer.cpp)
target_include_directories(fuzz_directives SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
