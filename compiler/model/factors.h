// Splits what an entry contributes into what depends only on the matrix, which is applied when packing, and
// what depends only on the column, which is computed once for each.
#pragma once

#include <functional>

#include "compiler/model/steps.h"
#include "compiler/model/updates.h"

namespace quartet::compiler {

// Adds an entry, made in `loop`, to a product whose semiring and scalar are set. `is_source` tells the loads
// of vector elements. Returns why the contribution does not fit, or nothing.
std::string add_entry(Analysis& analysis, Product& product, int loop, const Contribution& contribution,
                      const std::function<bool(Term)>& is_source);

}  // namespace quartet::compiler
