// The layout of `slices`, which suits a GPU. As in `dag`, a *slice* is up to 32 consecutive rows. One warp
// multiplies it. Each row has as many neighbouring lanes as its length needs, and its entries are dealt to
// them in turn. The lanes' k-th entries lie side by side in *step* k, so every load is coalesced:
//
//   lane     0  1  2  3  4  5 ...        rows of 2, 7, 0 and 3 entries in 3 steps
//   heads    1  1  0  0  1  1
//   step 0   a0 b0 b1 b2 .  d0           . is padding, which a column of all ones marks
//   step 1   a1 b3 b4 b5 .  d1
//   step 2   .  b6 .  .  .  d2
//
// A slice with a row to each lane may also have *diagonals*, as in `dag`. They need no
// columns, and equal lists of them are stored once. If each has one value throughout, so are the lists of
// these *scalars*; otherwise their values are steps too, before the others.
//
// A row too long for one slice is cut into *pieces*. Each is a slice, and an earlier launch stores their
// sums.
#pragma once

#include <cstdint>

#include "quartet/layouts/dag.h"

namespace quartet::formats::slices {

using dag::Diagonal;
inline constexpr int kLanes = dag::kSliceRows;

struct alignas(16) Slice {
  enum Flag : std::uint8_t {
    kNarrow = 1,      // its columns take 16 bits, not 32
    kScalars = 2,     // its diagonals have them
    kSumsPieces = 4,  // its one row has `first_value` pieces, from number `first_column` on
  };

  std::uint32_t first_row;     // of a piece: its number
  std::uint32_t heads;         // a bit for the first lane of each row
  std::uint32_t first_column;  // in steps of narrow columns
  std::uint32_t first_value;   // in steps
  std::uint32_t lowest_column;
  std::uint32_t first_diagonal, first_scalar;
  std::uint8_t diagonals, steps;
  std::uint8_t widest;  // the most lanes that a row has
  std::uint8_t flags;
};

}  // namespace quartet::formats::slices
