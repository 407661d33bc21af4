#include "runtime/formats/regu2d/tuning.h"

#include <algorithm>

#include "runtime/formats/regu2d/layout.h"
#include "runtime/formats/value_coding.h"

namespace quartet::formats::regu2d {

Tuning tune(const MatrixView& matrix, const Survey& sample) {
  const Features features = enabled_features();
  const std::size_t source_bytes = matrix.columns * scalar_bytes(matrix.scalar);
  const bool scattered = sample.miss_rate > 0.4 && source_bytes > (256U << 10);
  return {.features = features,
          .strip_rows = scattered ? 32768 : 4096,
          .length_spread = 4,
          .merge_below = !features.merging ? 0
                         : scattered       ? 8
                                           : std::int64_t{1} << 32,
          .row_weight = features.balance ? 2 : 0,
          .try_reordering = features.reordering && scattered};
}

Cost estimate(const MatrixView& matrix, int /*threads*/) {
  const std::size_t bytes =
      matrix.column.size() * (sizeof(NarrowIndex) + forecast_value_bytes(matrix)) + matrix.rows * 6;
  return {.pack = 12, .run = 0.6, .bytes = bytes};
}

}  // namespace quartet::formats::regu2d
