// Finds where a matrix changes its kind, as a saddle-point system does between its mesh and its constraints.
#pragma once

#include <vector>

#include "runtime/formats/format.h"

namespace quartet::formats::mixed {

// The first row of each *zone*, then the number of rows. There are only a few, found from a bounded sample.
std::vector<std::int64_t> find_zones(const MatrixView& matrix);

}  // namespace quartet::formats::mixed
