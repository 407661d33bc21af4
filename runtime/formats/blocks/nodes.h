// Finds nodes, and the pieces of one node.
#pragma once

#include <optional>

#include "quartet/layouts/blocks.h"
#include "runtime/formats/value_coding.h"

namespace quartet::formats::blocks {

// Each height is a kernel, so only sums have many. Shells have six unknowns at a node.
template <class Ring, class T>
inline constexpr std::size_t kTallestNode = Ring::Op::kOrdered    ? 1
                                            : simd::kIsComplex<T> ? 3
                                                                  : 6;

// Without values, nodes have one row.
std::size_t tallest_node(const MatrixView& matrix);

// Calls `visit` with `height`, which is at most kTallest, as a std::integral_constant.
template <std::size_t kTallest, class Visitor>
decltype(auto) visit_height(std::size_t height, const Visitor& visit) {
  if constexpr (kTallest > 1) {
    if (height < kTallest) return visit_height<kTallest - 1>(height, visit);
  }
  return visit(std::integral_constant<std::size_t, kTallest>());
}

// How many rows from `row` on, and before `end_row`, have its columns. An empty row is like no other.
std::size_t alike_rows(const MatrixView& matrix, std::int64_t row, std::int64_t end_row);

// Of the node that starts at `row`.
std::size_t node_height(const MatrixView& matrix, std::int64_t row, std::int64_t end_row,
                        std::size_t tallest);

// The first row of a node, with a mark for each entry that already belongs to a piece or to a piece's
// partner.
struct MarkedRow {
  std::span<const std::uint32_t> columns;
  std::uint8_t* taken;

  // Whether `width` entries from the k-th on are free, and in consecutive columns.
  bool has_span(std::size_t k, std::size_t width) const {
    if (k + width > columns.size() || columns[k + width - 1] != columns[k] + width - 1) return false;
    for (std::size_t next = 0; next < width; ++next) {
      if (taken[k + next] != 0 || columns[k + next] != columns[k] + next) return false;
    }
    return true;
  }

  void take(std::size_t k, std::size_t width) const {
    taken[k] = 1;
    for (std::size_t next = 1; next < width; ++next) taken[k + next] = 1;
  }

  // Looks for a free span that starts at `column`, from the entry `guess` on and then before it.
  std::optional<std::size_t> find_span(std::int64_t column, std::size_t width, std::size_t guess) const {
    // Bounds the time that a long row can cost each of its neighbours.
    constexpr std::size_t kPatience = 256;
    for (std::size_t tried = 0, k = guess; tried < std::min(columns.size(), kPatience); ++tried, ++k) {
      if (k >= columns.size()) k = 0;
      if (columns[k] == column && has_span(k, width)) return k;
    }
    return std::nullopt;
  }

  // Calls `on_block(k)` or `on_single(k)` for each piece that the free entries make.
  template <class OnBlock, class OnSingle>
  void split(std::size_t width, const OnBlock& on_block, const OnSingle& on_single) const {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      if (taken[k] != 0) continue;
      if (width > 1 && has_span(k, width)) {
        on_block(k);
        k += width - 1;
      } else {
        on_single(k);
      }
    }
  }
};

// A square of a matrix's values.
struct Square {
  std::int64_t entry;   // its first
  std::int64_t stride;  // the length of its rows
};

// Whether one square is the other transposed, bit for bit.
template <class T, std::int64_t kHeight>
bool are_pair(const void* values, Square upper, Square lower) {
  const T* const value = static_cast<const T*>(values);
  bool same = true;
#pragma GCC unroll 3
  for (std::int64_t row = 0; row < kHeight; ++row) {
#pragma GCC unroll 6
    for (std::int64_t column = 0; column < kHeight; ++column) {
      same &= bits_of(value[upper.entry + row * upper.stride + column]) ==
              bits_of(value[lower.entry + column * lower.stride + row]);
    }
  }
  return same;
}

using PairTest = decltype(&are_pair<float, 1>);
PairTest pair_test(Scalar scalar, std::size_t height);

}  // namespace quartet::formats::blocks
