#include "runtime/formats/blocks/nodes.h"

#include <algorithm>

namespace quartet::formats::blocks {

std::size_t tallest_node(const MatrixView& matrix) {
  if (matrix.values == nullptr) return 1;
  return simd::visit_kernel(matrix.semiring, matrix.scalar,
                            []<class Ring, class T>() { return kTallestNode<Ring, T>; });
}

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

// Too many alike rows are divided evenly if they can be, so that the blocks between the nodes are square.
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

PairTest pair_test(Scalar scalar, std::size_t height) {
  return simd::visit_scalar(scalar, [height]<class T>(T) {
    return visit_height<kTallestNode<PlusTimes, T>>(
        height, [](auto constant) { return &are_pair<T, constant.value>; });
  });
}

}  // namespace quartet::formats::blocks
