#include "runtime/formats/regu2d/balance.h"

#include <algorithm>
#include <new>

namespace quartet::formats::regu2d {
namespace {

using Offsets = std::span<const std::int64_t>;

// Bounds the scratch memory of a packing thread. Long rows make up for the rows that a strip then lacks.
constexpr std::int64_t kStripEntries = std::int64_t{1} << 21;

// Strips are of even height, since a short last one would use its share of the source poorly.
std::int64_t strip_end(Offsets offsets, std::int64_t begin, std::int64_t part_end, std::int64_t height) {
  const std::int64_t strips_left = (part_end - begin + height - 1) / height;
  const auto ends = offsets.subspan(begin + 1, (part_end - begin) / strips_left);
  const auto fitting = std::ranges::upper_bound(ends, offsets[begin] + kStripEntries) - ends.begin();
  if (ends.front() - offsets[begin] > UINT32_MAX) throw std::bad_array_new_length();
  return begin + std::max<std::int64_t>(fitting, 1);
}

}  // namespace

Cuts balance(Offsets offsets, const Tuning& tuning, int parts) {
  Cuts cuts;
  for (int part = 1; part <= parts; ++part) {
    const std::int64_t part_end = first_row_of_part(offsets, tuning.row_weight, part, parts);
    while (cuts.strip_rows.back() < part_end) {
      cuts.strip_rows.push_back(strip_end(offsets, cuts.strip_rows.back(), part_end, tuning.strip_rows));
    }
    cuts.end_part();
  }
  return cuts;
}

}  // namespace quartet::formats::regu2d
