// The orders in which the logically dense formats number a matrix's *cells*: its places, used or not.
#pragma once

#include <algorithm>
#include <bit>

#include "runtime/formats/hicamp/encoding.h"

namespace quartet::formats::hicamp {

using Cell = std::uint64_t;

// Only the first 2^30 rows and columns have cells, so that every word of every cell has a Position.
inline constexpr std::int64_t kMostSide = std::int64_t{1} << 30;

// A *tile* is a range of cells that all lie in one strip. Strips have one height, a power of two.
class RowMajor {
 public:
  RowMajor(const MatrixView& matrix, std::int64_t strip_height)
      : width_(std::min(matrix.columns, kMostSide)),
        cells_(width_ * std::min(matrix.rows, kMostSide)),
        tile_cells_(width_ * strip_height) {}

  Cell cells() const { return cells_; }
  Cell tile_cells() const { return tile_cells_; }
  Cell cell_at(Spot spot) const { return spot.row * width_ + spot.column; }
  Spot spot_of(Cell cell) const {
    return {static_cast<Word>(cell / width_), static_cast<Word>(cell % width_)};
  }

 private:
  Cell width_, cells_, tile_cells_;
};

// The matrix is padded to a square whose side is a power of two, and a cell has one base-4 digit for each
// halving. A square on the diagonal lists A11, A22, A21 and A12 transposed, so that wherever the last two
// agree, they are the same subtree. Any other square lists its quarters by rows.
class QuadTreeSymmetric {
 public:
  QuadTreeSymmetric(const MatrixView& matrix, std::int64_t strip_height)
      : side_(std::bit_ceil<Cell>(std::min(std::max(matrix.rows, matrix.columns), kMostSide))),
        tile_side_(std::min<Cell>(side_, strip_height)) {}

  Cell cells() const { return side_ * side_; }
  Cell tile_cells() const { return tile_side_ * tile_side_; }

  static Cell cell_at(Spot spot) {
    const auto [low, high] = std::minmax(spot.row, spot.column);
    // The bit at which the two part. Above it the cell is on the diagonal.
    const Word parting = std::bit_floor(high ^ low);
    const Word below = parting == 0 ? 0 : parting - 1;
    const Word transposed = spot.row < spot.column ? parting : 0;
    return spread(parting | (high & below)) << 1 | spread(low | transposed);
  }

  static Spot spot_of(Cell cell) {
    const Word upper = gather(cell >> 1);
    const Word lower = gather(cell);
    if (upper == 0) return {lower, lower};
    const Word parting = std::bit_floor(upper);
    const Word low = lower & ~parting;
    const Word high = (low & ~(parting - 1)) | upper;
    return (lower & parting) != 0 ? Spot{low, high} : Spot{high, low};
  }

 private:
  // kEvery[k] has alternating runs of 2^k ones and zeros.
  static constexpr std::array<Cell, 6> kEvery = {0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F,
                                                 0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF, 0x00000000FFFFFFFF};

  // Moves bit k to bit 2k.
  static Cell spread(Cell bits) {
#pragma GCC unroll 5
    for (int k = 4; k >= 0; --k) bits = (bits | bits << (1 << k)) & kEvery[k];
    return bits;
  }

  // Moves bit 2k to bit k.
  static Word gather(Cell bits) {
    bits &= kEvery[0];
#pragma GCC unroll 5
    for (int k = 0; k < 5; ++k) bits = (bits | bits >> (1 << k)) & kEvery[k + 1];
    return static_cast<Word>(bits);
  }

  Cell side_, tile_side_;
};

}  // namespace quartet::formats::hicamp
