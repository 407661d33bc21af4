// Cutting the rows into the parts and strips that Packed describes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace quartet::formats {

// A part may have no strips; a strip has at least one row.
struct Cuts {
  std::vector<std::int64_t> strip_rows = {0};
  std::vector<std::int64_t> part_strips = {0};
};

// The first row of `part`, where all parts have equal work: an entry counts 1, and a row `row_weight`.
std::int64_t first_row_of_part(std::span<const std::int64_t> offsets, std::int64_t row_weight, int part,
                               int parts);

// Every strip starts at a multiple of `height`, and all but the last have that many rows.
Cuts aligned_cuts(std::span<const std::int64_t> offsets, std::int64_t height, int parts);

}  // namespace quartet::formats
