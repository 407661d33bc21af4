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
// A diagonal below the main one has no line if all its entries have partners (see symmetry.h). A part with
// such diagonals gives each slice a third list, of the lanes in each diagonal that have partners.
//
// Entries that are on no well-filled diagonal are *loose*, and are kept as compressed rows. Each part has
// pools of its own, so threads share nothing.
#pragma once

#include <array>
#include <cstdint>

#include "quartet/layouts/banks.h"
#include "quartet/layouts/flat.h"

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
struct alignas(8) Diagonal {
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

// A part with no symmetric pairs.
struct Arrays {
  static constexpr Layout kLayout = Layout::dag;

  template <class T, class Visit>
  QUARTET_DEVICE_INLINE void for_each_entry(const FlatStrip& strip, std::size_t lane,
                                            const Visit& visit) const {
    for (std::size_t row = lane; row < strip.rows; row += kSliceRows) {
      const std::size_t row_in_part = strip.number * kStripRows + row, slice = row_in_part / kSliceRows;
      for (std::size_t k = 0; k < slices[slice].diagonals; ++k) {
        const Diagonal diagonal = diagonals[slices[slice].first_diagonal + k];
        if ((diagonal.live >> lane & 1) == 0) continue;
        visit(row, first_row + static_cast<long>(row_in_part) + diagonal.offset, [&] {
          const SliceValues list = slice_values[slice];
          if (list.are_scalars) return static_cast<const T*>(scalars)[list.first + k];
          const std::size_t line = line_numbers[list.first + k];
          return static_cast<const T*>(banks[line % kBanks])[line / kBanks * kSliceRows + lane];
        });
      }
    }
    std::size_t end = loose_starts[strip.number].entry;
    for (std::size_t k = loose_starts[strip.number].row; k < loose_starts[strip.number + 1].row; ++k) {
      const LooseRow loose = loose_rows[k];
      end += loose.entries;
      for (std::size_t entry = end - loose.entries; entry < end && loose.row % kSliceRows == lane; ++entry)
        visit(loose.row, loose_columns[entry], [&] { return static_cast<const T*>(loose_values)[entry]; });
    }
  }

  long first_row;
  const Slice* slices;
  const Diagonal* diagonals;
  const LooseStart* loose_starts;
  const LooseRow* loose_rows;
  const std::uint32_t* loose_columns;
  const SliceValues* slice_values;
  const std::uint32_t* line_numbers;
  const void *scalars, *loose_values;
  std::array<const void*, kBanks> banks;
};

}  // namespace quartet::formats::dag
