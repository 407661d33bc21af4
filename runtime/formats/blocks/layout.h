// The layout of `blocks`: dense blocks found from the pattern, and one triangle where it repeats the other.
//
// A *node* is h consecutive rows with the same columns. Its entries are stored as *pieces* of three kinds,
// each with one index and no padding:
//
//                    mirrored (see twins.h)     block                     single
//   h = 3            0 1 2                      0 3 6                     0
//                    3 4 5                      1 4 7                     1
//                    6 7 8                      2 5 8                     2
//   h = 1            0                          0 1 2 3                   0
//   the index is     its twin's row             its first column          its column
//
// The digits give the order of the values. A strip's nodes are sorted by their *shape*, so that those in a
// *run* take the same branches. Nodes of one row and no blocks are taken kGroup at a time while enough are
// left. Such a *group* is stored like one node, with the k-th pieces of all its rows side by side.
// The values of each node or group take one turn of the banks (see banks.h).
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

#include "runtime/formats/banks.h"
#include "runtime/simd/semiring.h"

namespace quartet::formats::blocks {

// Each height is a kernel, so only the usual algebras have many. Shells have six unknowns at a node.
constexpr std::size_t tallest_node(Semiring semiring, bool is_complex) {
  if (semiring != Semiring::plus_times) return 1;
  return is_complex ? 3 : 6;
}

// Calls `visit` with `height`, which is at most kTallest, as a std::integral_constant.
template <std::size_t kTallest, class Visitor>
decltype(auto) visit_height(std::size_t height, const Visitor& visit) {
  if constexpr (kTallest > 1) {
    if (height < kTallest) return visit_height<kTallest - 1>(height, visit);
  }
  return visit(std::integral_constant<std::size_t, kTallest>());
}

constexpr std::size_t block_width(std::size_t height) { return height == 1 ? 4 : height; }

// Counts rows from the strip's first. It is also the index of a mirrored piece of one entry.
using NarrowIndex = std::uint16_t;

// More rows would hide more latency, but their sums and sources must stay in registers.
inline constexpr std::uint32_t kGroup = 4;

// Values that a kernel may load past the last.
inline constexpr std::size_t kValueSlack = 4;

struct Shape {
  std::uint32_t height = 0;
  std::uint32_t mirrored = 0;
  std::uint32_t blocks = 0;
  std::uint32_t singles = 0;

  auto operator<=>(const Shape&) const = default;

  std::size_t values() const {
    return height * (std::size_t{mirrored} * height + blocks * block_width(height) + singles);
  }
};

struct Run {
  Shape shape;
  std::uint32_t nodes;

  std::uint32_t groups() const { return shape.height == 1 && shape.blocks == 0 ? nodes / kGroup : 0; }
};

// Where a strip starts in each array of its part.
struct Start {
  std::int64_t row;
  std::size_t run, narrow, wide, origin, upcoming;
  BankIndices value;
};

}  // namespace quartet::formats::blocks
