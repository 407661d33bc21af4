#include "runtime/formats/cuts.h"

#include <algorithm>

namespace quartet::formats {

std::int64_t first_row_of_part(std::span<const std::int64_t> offsets, std::int64_t row_weight, int part,
                               int parts) {
  if (part == parts) return std::ssize(offsets) - 1;
  const auto work_before = [&](const std::int64_t& offset) {
    return offset + row_weight * (&offset - offsets.data());
  };
  const std::int64_t wanted = offsets[0] + (work_before(offsets.back()) - offsets[0]) * part / parts;
  auto above = std::ranges::lower_bound(offsets, wanted, {}, work_before);
  if (above != offsets.begin() && wanted - work_before(above[-1]) < work_before(*above) - wanted) --above;
  return above - offsets.begin();
}

Cuts aligned_cuts(std::span<const std::int64_t> offsets, std::int64_t height, int parts) {
  const std::int64_t rows = std::ssize(offsets) - 1;
  Cuts cuts;
  while (cuts.strip_rows.back() < rows)
    cuts.strip_rows.push_back(std::min(cuts.strip_rows.back() + height, rows));
  for (int part = 1; part < parts; ++part) {
    cuts.part_strips.push_back((first_row_of_part(offsets, kRowWeight, part, parts) + height / 2) / height);
  }
  cuts.end_part();
  return cuts;
}

}  // namespace quartet::formats
