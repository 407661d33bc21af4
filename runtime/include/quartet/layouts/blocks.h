// The layout of `blocks`: dense blocks found from the pattern, and one triangle where it repeats the other.
//
// A *node* is h consecutive rows with the same columns. Its entries are stored as *pieces* of three kinds,
// each with one index and no padding:
//
//                    mirrored (see symmetry.h)     block                     single
//   h = 3            0 1 2                      0 3 6                     0
//                    3 4 5                      1 4 7                     1
//                    6 7 8                      2 5 8                     2
//   h = 1            0                          0 1 2 3                   0
//   the index is     its partner's row          its first column          its column
//
// The digits give the order of the values. A strip's nodes are sorted by their *shape*, so that those in a
// *run* take the same branches. Nodes of one row and no blocks are taken kGroup at a time while enough are
// left. Such a *group* is stored like one node, with the k-th pieces of all its rows side by side.
// The values of each node or group take one turn of the banks (see banks.h).
#pragma once

#include <cstddef>
#include <cstdint>

#include "quartet/layouts/banks.h"
#include "quartet/layouts/flat.h"

namespace quartet::formats::blocks {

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

// A part with no mirrored pieces.
struct Arrays {
  static constexpr Layout kLayout = Layout::blocks;

  template <class T, class Visit>
  QUARTET_DEVICE_INLINE void for_each_entry(const FlatStrip& strip, const Visit& visit) const {
    Start at = starts[strip.number];
    for (; at.run < starts[strip.number + 1].run; ++at.run) {
      const Run run = runs[at.run];
      const std::size_t height = run.shape.height;
      for (std::size_t node = 0, nodes = 0; node < run.nodes;
           node += nodes, at.narrow += nodes, at.value.turn()) {
        nodes = node < std::size_t{run.groups()} * kGroup ? kGroup : 1;
        for (std::size_t piece = 0; piece < run.shape.blocks + run.shape.singles * nodes;
             ++piece, ++at.wide) {
          const std::size_t width = piece < run.shape.blocks ? block_width(height) : 1;
          for (std::size_t k = 0; k < width * height; ++k, ++at.value.here()) {
            visit(narrow[at.narrow + piece % nodes] + k % height,
                  static_cast<long>(wide[at.wide] + k / height),
                  [&] { return static_cast<const T*>(values)[at.value.here()]; });
          }
        }
      }
    }
  }

  const Start* starts;
  const Run* runs;
  const NarrowIndex* narrow;
  const std::uint32_t* wide;
  const void* values;
};

}  // namespace quartet::formats::blocks
