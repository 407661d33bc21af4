// Tells a loop over rows from a time loop, an entry loop and bookkeeping. The model cannot: it takes the
// user's word that a forall's iterations are rows.
#pragma once

#include <vector>

#include "compiler/summary/summary.h"

namespace quartet::annotate {

struct Shape {
  // It sweeps the entries of a matrix or a floating-point vector, once.
  bool has_work = false;
  // It has a floating-point result.
  bool computes = false;
  bool has_entry_loop = false;
  // Its own start is a row's offset.
  bool is_entry_loop = false;
  // The loops that run for one row's entries, and those inside them.
  std::vector<const compiler::Loop*> entry_loops;
};

// Of a summary of one loop statement.
Shape shape_of(const compiler::Summary& summary);

}  // namespace quartet::annotate
