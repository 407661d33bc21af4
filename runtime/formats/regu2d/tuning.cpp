#include "runtime/formats/regu2d/tuning.h"

#include "runtime/formats/cost_model.h"
#include "runtime/formats/cuts.h"

namespace quartet::formats::regu2d {
namespace {

// Each miss stalls the product for tens of entries, so a few are enough. Fewer than this can be prefetched.
constexpr double kScatteredMissRate = 0.06;
// Reordering the columns destroys what locality they had.
constexpr double kReorderingMissRate = 0.4;

// Fewer entries in quads do not repay the search for them.
constexpr double kLeastQuadShare = 0.1;

// A tall strip reads each cache line of the source more often, but its results must stay in the second-level
// cache. Where rows have locality of their own, a short one keeps them in the first.
constexpr std::size_t kTallStripBytes = std::size_t{256} << 10;
constexpr std::int64_t kShortStripRows = 4096;

// A wider spread leaves fewer segments over, and pads more.
constexpr std::uint32_t kLengthSpread = 4;

// Merging makes segments longer, and the block's part of the source larger. Where rows have locality, the
// second costs nothing.
constexpr std::int64_t kScatteredMergeBelow = 2;
constexpr std::int64_t kAlwaysMerge = std::int64_t{1} << 32;

// Prefetching the source doubles a step's loads, and pays where a cache line serves only a few entries.
constexpr std::int64_t kColdBelow = 1;

}  // namespace

bool is_scattered(const MatrixView& matrix, const Survey& sample) {
  return sample.miss_rate > kScatteredMissRate && source_bytes(matrix) > kCachedSourceBytes;
}

double taken_as_quads(const Survey& sample) {
  return sample.quad_share >= kLeastQuadShare ? sample.quad_share : 0;
}

Tuning tune(const MatrixView& matrix, const Survey& sample) {
  Tuning tuning{.features = enabled_features(matrix),
                .strip_rows = kShortStripRows,
                .length_spread = kLengthSpread,
                .merge_below = kAlwaysMerge,
                .row_weight = kRowWeight};
  tuning.finds_quads = tuning.features.quads && taken_as_quads(sample) > 0;
  if (is_scattered(matrix, sample)) {
    tuning.strip_rows = static_cast<std::int64_t>(kTallStripBytes / scalar_bytes(matrix.scalar));
    tuning.merge_below = kScatteredMergeBelow;
    tuning.cold_below = kColdBelow;
    tuning.try_reordering =
        tuning.features.reordering && matrix.share == 1 && sample.miss_rate > kReorderingMissRate;
  } else {
    tuning.prefetch_new_lines = source_bytes(matrix) > kCachedSourceBytes;
  }
  if (!tuning.features.merging) tuning.merge_below = 0;
  if (!tuning.features.balance) tuning.row_weight = 0;
  return tuning;
}

}  // namespace quartet::formats::regu2d
