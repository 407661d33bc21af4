// Cutting the rows into the parts and strips that Packed describes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/formats/survey.h"

namespace quartet::formats {

// A part may have no strips; a strip has at least one row.
struct Cuts {
  std::vector<std::int64_t> strip_rows = {0};
  std::vector<std::int64_t> part_strips = {0};

  struct Place {
    std::int64_t part, strip_in_part;
  };

  // The strips added since the last call make a part.
  void end_part() { part_strips.push_back(std::ssize(strip_rows) - 1); }
  Place locate(std::int64_t strip) const {
    const auto first = std::ranges::upper_bound(part_strips, strip) - 1;
    return {first - part_strips.begin(), strip - *first};
  }
  std::size_t bytes() const { return bytes_of(strip_rows, part_strips); }
};

// A copy that reads the source in its own order.
class CutMatrix : public Packed {
 public:
  std::span<const std::int64_t> strip_rows() const final { return cuts_.strip_rows; }
  std::span<const std::int64_t> part_strips() const final { return cuts_.part_strips; }
  std::span<const std::uint32_t> column_order() const final { return {}; }

 protected:
  explicit CutMatrix(Cuts cuts = {}) : cuts_(std::move(cuts)) {}

  Cuts cuts_;
};

// A row's result, the statements that use it and its share of the source cost as much as this many entries.
inline constexpr std::int64_t kRowWeight = 2;

// The first row of `part`, where all parts have equal work: an entry counts 1, and a row `row_weight`.
std::int64_t first_row_of_part(std::span<const std::int64_t> offsets, std::int64_t row_weight, int part,
                               int parts);

// Every strip starts at a multiple of `height`, and all but the last have that many rows.
Cuts aligned_cuts(std::span<const std::int64_t> offsets, std::int64_t height, int parts);

}  // namespace quartet::formats
