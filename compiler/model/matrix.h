// Which loads read a loop's matrix: its row bounds, its columns, and the arrays indexed by entry.
#pragma once

#include <set>

#include "compiler/summary/summary.h"

namespace quartet::compiler {

class MatrixLoads {
 public:
  MatrixLoads() = default;
  // A loop with no inner loop has a matrix only if it `writes_by_index`, as a scatter or a sweep over faces
  // does.
  MatrixLoads(const Summary& summary, bool writes_by_index);

  bool is_pattern(Term load) const { return pattern_.contains(load); }
  // Columns are indexed by entry too.
  bool is_at_entry(Term load) const { return at_entry_.contains(load); }
  // A vector element that a column picks.
  bool is_at_column(Term term) const;

 private:
  void add_loop(const Summary& summary, const Loop& loop);
  void add_bounds(Term term, int depth);

  std::set<Term> pattern_, at_entry_;
};

}  // namespace quartet::compiler
