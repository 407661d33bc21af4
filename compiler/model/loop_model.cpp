#include "compiler/model/loop_model.h"

#include <algorithm>

#include "compiler/directives/forall_syntax.h"
#include "compiler/model/steps.h"

namespace quartet::compiler {

bool note_text(std::vector<clang::SourceRange>& ranges, clang::SourceRange range) {
  if (range.isValid() && std::ranges::count(ranges, range) == 0) ranges.push_back(range);
  return range.isValid();
}

LoopModel build_model(const Summary& summary, const ForallSyntax& syntax, const ModelOptions& options) {
  Analysis analysis{summary, syntax.openmp, options, *summary.terms, Foresight(summary)};
  for (const Obstacle& obstacle : summary.obstacles) {
    if (obstacle.kind == Obstacle::Kind::serial) analysis.model.as_written = obstacle.reason;
    analysis.model.has_opaque_calls = true;
  }
  if (analysis.model.as_written.empty()) analysis.model.as_written = syntax.as_written;
  // A product needs to know which results outlive their row, and the footprint which reads are its matrix.
  for (const auto step : {count_rows, classify_variables, find_hot_scalars, measure_stack, classify_writes,
                          find_matrix, find_product, find_csr, find_block_product, find_nest, trace_footprint,
                          find_key, find_plain_csr, find_lanes, find_rank_facts, check_openmp})
    if (analysis.model.as_written.empty()) analysis.model.as_written = step(analysis);
  return std::move(analysis.model);
}

}  // namespace quartet::compiler
