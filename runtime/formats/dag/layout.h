// The layout of `dag`: hash-consing at vector width.
//
// A *slice* is kSliceRows consecutive rows, one to a lane. Entries of a slice that lie at one distance from
// the matrix's diagonal form a *diagonal*, and read consecutive source elements. A diagonal's values are a
// *line*. Each arrow below leads into a pool that holds equal lists once:
//
//   slice --> diagonals   (+88, 111..1) (+1, 101..1) (0, 111..1) ...      offset and live lanes
//         \-> scalars          -1           -1            4               if every line is one value repeated
//      or \-> line numbers      7            7            2
//                               \------------\------------\--> lines
//
// A diagonal below the main one has no line if all its entries have twins (see twins.h). A part with such
// diagonals gives each slice a third list, of the lanes in each diagonal that have twins.
//
// Entries that are on no well-filled diagonal are *loose*, and are kept as compressed rows. Each part has
// pools of its own, so threads share nothing.
#pragma once

#include <array>
#include <cstdint>

namespace quartet::formats::dag {

// Taller slices spread a diagonal's overhead over more entries, and meet more of a grid's edges.
inline constexpr std::size_t kSliceRows = 32;
// The shorter a strip, the better the loads of its source overlap the stores of the last one's results, and
// the more calls there are.
inline constexpr std::size_t kStripRows = 4 * kSliceRows;

// Bit k stands for the slice's k-th row.
using LaneMask = std::uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

// The source elements of all its lanes, live or not, lie between the lowest and highest column in use.
struct Diagonal {
  std::int32_t offset;  // column - row
  LaneMask live;
};

// Its diagonals are listed by falling offset. Rows after the last whole slice have only loose entries.
struct Slice {
  std::uint32_t first_diagonal;
  std::uint32_t diagonals;
};

// Where a slice's list of scalars or line numbers starts.
struct SliceValues {
  std::uint32_t first : 31;
  std::uint32_t are_scalars : 1;
};

// Dead lanes repeat the first live one.
template <class T>
using Line = std::array<T, kSliceRows>;

struct LooseRow {
  std::uint64_t row : 16;  // within the strip
  std::uint64_t entries : 48;
};

// Where a strip starts in its part's loose arrays.
struct LooseStart {
  std::size_t row;
  std::size_t entry;
};

}  // namespace quartet::formats::dag
