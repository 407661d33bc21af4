// The layout of a matrix on the device. A *slice* is up to kLanes consecutive rows, which one warp
// multiplies. Each row has as many neighbouring lanes as its length needs, and its entries are dealt to them
// in turn. The lanes' k-th entries lie side by side in *step* k, so every load is coalesced:
//
//   lane     0  1  2  3  4  5 ...        rows of 2, 7, 0 and 3 entries in 3 steps
//   heads    1  1  0  0  1  1
//   step 0   a0 b0 b1 b2 .  d0           . is padding, which a column of all ones marks
//   step 1   a1 b3 b4 b5 .  d1
//   step 2   .  b6 .  .  .  d2
//
// A slice with a row to each lane may also have *diagonals*, as in the host's `dag` format. They need no
// columns, and equal lists of them are stored once. If each has one value throughout, so are the lists of
// these *scalars*; otherwise their values are steps too, before the others.
//
// A row too long for one slice is cut into *pieces*. Each is a slice, and an earlier launch stores their
// sums.
#pragma once

#include <cstdint>

#include "quartet/device/task.h"

namespace quartet::device {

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

struct alignas(8) Diagonal {
  std::int32_t offset;  // column - row
  std::uint32_t live;   // a bit for each lane that has an entry on it
};

// How the values in steps are stored.
enum class Coding : std::uint8_t {
  absent,  // a term is the source alone
  same,    // all are the table's first
  table,   // a byte, which indexes the table
  single,  // a float
  whole,
};

}  // namespace quartet::device
