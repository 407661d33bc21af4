#include "runtime/formats/blocks/nodes.h"

#include <algorithm>

namespace quartet::formats::blocks {

std::size_t alike_rows(const MatrixView& matrix, std::int64_t row, std::int64_t end_row) {
  const auto columns = columns_of(matrix, row);
  std::int64_t end = row + 1;
  while (end < end_row && !columns.empty()) {
    const auto next = columns_of(matrix, end);
    // Most rows that differ do so at once.
    if (next.size() != columns.size() || next.front() != columns.front() ||
        !std::ranges::equal(next, columns))
      break;
    ++end;
  }
  return end - row;
}

// Too many alike rows are cut evenly if they can be, so that the blocks between the cuts are square.
std::size_t node_height(const MatrixView& matrix, std::int64_t row, std::int64_t end_row,
                        std::size_t tallest) {
  if (tallest == 1) return 1;
  const std::size_t alike = alike_rows(matrix, row, std::min<std::int64_t>(end_row, row + 2 * tallest));
  if (alike <= tallest) return alike;
  for (std::size_t height = tallest; height > 1; --height) {
    if (alike % height == 0) return height;
  }
  return tallest;
}

TwinTest twin_test(Scalar scalar, std::size_t height) {
  return simd::visit_scalar(scalar, [height]<class T>(T) {
    return visit_height<tallest_node(Semiring::plus_times, simd::kIsComplex<T>)>(
        height, [](auto constant) { return &are_twins<T, constant.value>; });
  });
}

}  // namespace quartet::formats::blocks
