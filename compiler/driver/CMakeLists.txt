# Turns a table of options into the options.inc that option_table.h reads. This is done while configuring,
# since the linters run without a build.
function(add_option_table target table)
  set(common ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common_options.td)
  list(TRANSFORM LLVM_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE llvm_folders)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
    ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -gen-opt-parser-defs ${llvm_folders} -I${PROJECT_SOURCE_DIR} --write-if-changed
    ${CMAKE_CURRENT_SOURCE_DIR}/${table} -o ${CMAKE_CURRENT_BINARY_DIR}/options.inc)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table} ${common})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_library(quartet_driver STATIC
  arguments.cpp command_line.cpp companion.cpp compile.cpp failure.cpp files.cpp frontend.cpp
  host_compiler.cpp host_macros.cpp
  installation.cpp offloading.cpp options.cpp preprocessor_lines.cpp process.cpp rewriter.cpp runtime_include.cpp
  scan.cpp source_command.cpp translation.cpp)
add_option_table(quartet_driver options.td)
target_link_libraries(quartet_driver PUBLIC quartet_compiler)
target_precompile_headers(quartet_driver PRIVATE <filesystem> <map> <set> <llvm/ADT/StringExtras.h> <llvm/Support/FileSystem.h>)
# Its time goes into Clang and the host compiler, so optimising it would only slow the build.
target_compile_options(quartet_driver PUBLIC -O0)
# These two read all of a preprocessed source.
set_source_files_properties(preprocessor_lines.cpp scan.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "QUARTET_VERSION=\"${PROJECT_VERSION}\";QUARTET_CLANG_PATH=\"${LLVM_TOOLS_BINARY_DIR}/clang++\";QUARTET_SYSTEM_LIBRARIES=\"${QUARTET_SYSTEM_LIBRARIES}\";QUARTET_STATIC_LIBRARIES=\"${QUARTET_STATIC_LIBRARIES}\";QUARTET_MPI_LIBRARIES=\"${QUARTET_MPI_LIBRARIES}\"")
