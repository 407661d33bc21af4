# The steps that read Clang's syntax tree share one precompiled header.
add_library(quartet_syntax OBJECT
  translator.cpp
  c/companion.cpp c/entry_points.cpp c/expressions.cpp c/identifiers.cpp c/splitter.cpp c/statements.cpp c/types.cpp
  decision/decision.cpp
  directives/forall_syntax.cpp directives/instances.cpp directives/placement.cpp directives/recorder.cpp
  fusion/groups.cpp fusion/step.cpp
  regions/host_needs.cpp regions/regions.cpp regions/root_values.cpp
  ranks/side_effects.cpp
  offload/names_in_body.cpp
  source/diagnostics.cpp source/edits.cpp source/pattern.cpp source/syntax.cpp source/tokens.cpp
  summary/call_graph.cpp summary/calls.cpp summary/declarations.cpp summary/expressions.cpp summary/library.cpp
  summary/objects.cpp summary/operators.cpp summary/statements.cpp summary/summary.cpp summary/unit.cpp
  summary/variable_uses.cpp)
target_precompile_headers(quartet_syntax PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/AST/StmtOpenMP.h>
  <clang/Basic/SourceManager.h> <clang/Lex/Preprocessor.h>)

# The others see only the summary and the loop model.
add_library(quartet_compiler STATIC $<TARGET_OBJECTS:quartet_syntax>
  decision/loop.cpp
  directives/directive.cpp
  emit/body.cpp emit/description.cpp emit/dump.cpp emit/emitter.cpp emit/enumeration.cpp emit/explain.cpp
  emit/frame.cpp emit/general_term.cpp emit/kernel.cpp emit/names.cpp emit/printer.cpp emit/inspector.cpp
  fusion/conflicts.cpp
  model/arrays.cpp model/dense_product.cpp model/csr.cpp model/device_inputs.cpp model/factors.cpp
  model/footprint.cpp model/speculation.cpp model/iteration_order.cpp model/key.cpp model/lanes.cpp
  model/forall.cpp model/matrix.cpp model/mesh_strategy.cpp model/nest.cpp model/product.cpp
  model/entry_loop.cpp model/feature_loops.cpp model/general_product.cpp model/lane_terms.cpp
  model/rank_facts.cpp model/rows.cpp model/updates.cpp model/variables.cpp model/inspector.cpp model/writes.cpp
  offload/offload.cpp
  regions/touched_extents.cpp
  source/loop_text.cpp source/writer.cpp
  summary/iterate.cpp summary/machine.cpp summary/access_path.cpp summary/term.cpp)
target_precompile_headers(quartet_compiler PRIVATE
  <algorithm> <deque> <functional> <map> <optional> <ranges> <set> <string> <clang/Basic/SourceLocation.h>)

foreach(library quartet_syntax quartet_compiler)
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
  target_include_directories(${library} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_compile_options(${library} PRIVATE -O1)
endforeach()
# GCC finds a null pointer that cannot occur in an inlined function of Clang's.
target_compile_options(quartet_syntax PRIVATE -Wno-nonnull)
target_link_directories(quartet_compiler PUBLIC ${LLVM_LIBRARY_DIRS})
target_link_libraries(quartet_compiler PUBLIC clang-cpp LLVM)

find_package(OpenMP REQUIRED COMPONENTS CXX)
add_subdirectory(driver)
add_subdirectory(annotate)
add_subdirectory(pictures)
add_subdirectory(compare)
add_subdirectory(tools)
