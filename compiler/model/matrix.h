// Which loads read a loop's matrix: its row bounds, its columns, and the arrays indexed by entry.
#pragma once

#include <set>

#include "compiler/model/steps.h"

namespace quartet::compiler {

class MatrixLoads {
 public:
  explicit MatrixLoads(const Analysis& analysis);

  bool is_pattern(Term load) const { return pattern_.contains(load); }
  // Columns are indexed by entry too.
  bool is_by_entry(Term load) const { return by_entry_.contains(load); }
  // A vector element that a column picks.
  bool is_by_column(Term term) const;

 private:
  void add_loop(const Analysis& analysis, const Loop& loop);
  void add_bounds(Term term, int depth);

  std::set<Term> pattern_, by_entry_;
};

}  // namespace quartet::compiler
