// Load balancing: cuts the rows into parts of equal work, and the parts into strips.
#pragma once

#include <vector>

#include "runtime/formats/regu2d/tuning.h"

namespace quartet::formats::regu2d {

// As Packed describes them. A part may have no strips; a strip has at least one row, and under 2^32 entries.
struct Cuts {
  std::vector<std::int64_t> strip_rows;
  std::vector<std::int64_t> part_strips;
};

// Throws std::bad_alloc if one row alone has too many entries for a strip.
Cuts balance(std::span<const std::int64_t> offsets, const Tuning& tuning, int parts);

}  // namespace quartet::formats::regu2d
