// Load balancing: cuts the rows into parts of equal work, and the parts into strips.
#pragma once

#include "runtime/formats/cuts.h"
#include "runtime/formats/regu2d/tuning.h"

namespace quartet::formats::regu2d {

// A strip has under 2^32 entries. Throws std::bad_alloc if one row alone has more.
Cuts balance(std::span<const std::int64_t> offsets, const Tuning& tuning, int parts);

}  // namespace quartet::formats::regu2d
