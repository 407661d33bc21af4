#include "runtime/formats/slices/ranking.h"

#include <algorithm>

#include "runtime/formats/survey.h"
#include "runtime/support/parts.h"

namespace quartet::formats::slices {
namespace {

// Below this, the columns have a locality of their own, which ranking them would destroy.
constexpr double kLeastMissRate = 0.4;
// Fewer do not repay the launch that reorders the source.
constexpr std::size_t kLeastEntries = 1 << 20;
constexpr std::int64_t kBatchRows = 1024;

template <class Work>
void for_each_row(const MatrixView& matrix, const Team& team, const Work& work) {
  try_each(team, (matrix.rows + kBatchRows - 1) / kBatchRows, [&](std::int64_t batch) {
    for (std::int64_t row = batch * kBatchRows; row < std::min(matrix.rows, (batch + 1) * kBatchRows); ++row)
      work(matrix.offsets[row], matrix.offsets[row + 1]);
  });
}

}  // namespace

Ranking::Ranking(const MatrixView& matrix, const Team& team) {
  const std::size_t entries = matrix.column.size();
  if (!matrix.is_for_flattening || entries < kLeastEntries || entries > UINT32_MAX ||
      survey(matrix).miss_rate < kLeastMissRate)
    return;
  ColumnOrder order = hot_columns_first(matrix, team);
  if (order.empty()) return;
  order_ = std::move(order.column);
  ranks_ = simd::Buffer<std::uint32_t>(entries);
  places_ = simd::Buffer<std::uint32_t>(entries);
  for_each_row(matrix, team, [&](std::int64_t first, std::int64_t end) {
    thread_local std::vector<std::uint64_t> keys;
    keys.clear();
    for (std::int64_t entry = first; entry < end; ++entry)
      keys.push_back(std::uint64_t{order.rank[matrix.column[entry]]} << 32 | (entry - first));
    std::ranges::sort(keys);
    for (std::int64_t entry = first; entry < end; ++entry) {
      ranks_[entry] = static_cast<std::uint32_t>(keys[entry - first] >> 32);
      places_[entry] = static_cast<std::uint32_t>(keys[entry - first]);
    }
  });
}

MatrixView Ranking::apply(MatrixView matrix, const Team& team, simd::Buffer<std::byte>& values) const {
  if (order_.size() == 0) return matrix;
  matrix.column = ranks_.span();
  matrix.columns = std::ssize(order_.span());
  matrix.diagonal = 0;
  if (matrix.values == nullptr) return matrix;
  values = simd::Buffer<std::byte>(matrix.column.size() * value_bytes(matrix));
  simd::visit_scalar(matrix.scalar, [&]<class T>(T) {
    for_each_row(matrix, team, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t entry = first; entry < end; ++entry)
        reinterpret_cast<T*>(values.data())[entry] =
            static_cast<const T*>(matrix.values)[first + places_[entry]];
    });
  });
  matrix.values = values.data();
  return matrix;
}

}  // namespace quartet::formats::slices
