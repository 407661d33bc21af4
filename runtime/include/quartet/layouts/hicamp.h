// How the five HICAMP formats read a matrix from trees of deduplicated lines.
#pragma once

#include <array>
#include <cstdint>

#include "quartet/layouts/flat.h"

namespace quartet::formats::hicamp {

using Word = std::uint32_t;
inline constexpr Word kWordBits = 32;
// A *physical line id* names a line. 0 names the line of zeros, and so a subtree of zeros at any height.
using Plid = Word;
// The index of a word in a tree.
using Position = std::uint64_t;

constexpr Word highest_bit(Word word) { return word == 0 ? 0 : Word{1} << (31 - __builtin_clz(word)); }

// A line that stands for a chain of single children has kPathFlag with the PLID at its end, and then the
// *path*: the child to take at each step down, first step highest, below a leading 1.
using Path = Word;
inline constexpr Word kPathFlag = Word{1} << 31;
constexpr int path_bits(Path path) { return 31 - __builtin_clz(path); }
constexpr Word path_steps(Path path) { return path ^ highest_bit(path); }

// Where an entry lies. Rows wrap at 2^32, which tells apart all those of a strip.
struct Spot {
  // A *delta* is two words: the rows down and the columns on from the last entry, less an assumed increment
  // of one column.
  std::array<Word, 2> advance_to(Spot next) {
    const std::array<Word, 2> delta = {next.row - row, next.column - column - 1};
    *this = next;
    return delta;
  }

  Word row = 0;
  Word column = 0;
};

// The logically dense formats number a matrix's *cells*: its places, used or not.
using Cell = std::uint64_t;

// The matrix is padded to a square whose side is a power of two, and a cell has one base-4 digit for each
// halving. A square on the diagonal lists A11, A22, A21 and A12 transposed, so that wherever the last two
// agree, they are the same subtree. Any other square lists its quarters by rows.
class QuadTreeSymmetric {
 public:
  static Cell cell_at(Spot spot) {
    const Word low = spot.row < spot.column ? spot.row : spot.column, high = spot.row ^ spot.column ^ low;
    // The bit at which the two part. Above it the cell is on the diagonal.
    const Word parting = highest_bit(high ^ low);
    const Word below = parting == 0 ? 0 : parting - 1;
    const Word transposed = spot.row < spot.column ? parting : 0;
    return spread(parting | (high & below)) << 1 | spread(low | transposed);
  }

  static Spot spot_of(Cell cell) {
    const Word upper = compact(cell >> 1);
    const Word lower = compact(cell);
    if (upper == 0) return {lower, lower};
    const Word parting = highest_bit(upper);
    const Word low = lower & ~parting;
    const Word high = (low & ~(parting - 1)) | upper;
    return (lower & parting) != 0 ? Spot{low, high} : Spot{high, low};
  }

 private:
  // Alternating runs of 2^k ones and zeros.
  static constexpr Cell every(int k) { return ~Cell{0} / ((Cell{1} << (1 << k)) + 1); }

  // Moves bit k to bit 2k.
  static Cell spread(Cell bits) {
#pragma GCC unroll 5
    for (int k = 4; k >= 0; --k) bits = (bits | bits << (1 << k)) & every(k);
    return bits;
  }

  // Moves bit 2k to bit k.
  static Word compact(Cell bits) {
    bits &= every(0);
#pragma GCC unroll 5
    for (int k = 0; k < 5; ++k) bits = (bits | bits >> (1 << k)) & every(k + 1);
    return static_cast<Word>(bits);
  }
};

struct CellOrder {
  Cell cell_at(Spot spot) const {
    return width == 0 ? QuadTreeSymmetric::cell_at(spot) : spot.row * width + spot.column;
  }
  Spot spot_of(Cell cell) const {
    if (width == 0) return QuadTreeSymmetric::spot_of(cell);
    return {static_cast<Word>(cell / width), static_cast<Word>(cell % width)};
  }
  Cell tile_end(Cell first) const { return first + tile_cells < cells ? first + tile_cells : cells; }

  Cell width;  // of a row, if cells are numbered by rows, and else 0
  Cell cells, tile_cells;
};

// A range of cells that all lie in one strip. Strips have one height, a power of two.
struct Tile {
  Cell first_cell;
  Position first_value;  // in the list, if there is one
};

// Where a strip joins the lists of a compressed format.
struct Start {
  Position entry;
  Position row;  // of that entry
  Word column_before;
};

struct Tree {
  Plid root;
  int bits;  // it spans 2^bits words
};

// A matrix is the entries in its cells, and those in its lists. It may lack either.
struct Arrays {
  static constexpr Layout kLayout = Layout::hicamp;

  template <class T, class Visit>
  QUARTET_DEVICE_INLINE void for_each_entry(const FlatStrip& strip, const Visit& visit) const {
    const auto visit_spot = [&](Spot spot, Tree tree, Position item) {
      visit(spot.row - static_cast<Word>(strip.first_row), spot.column, [&] {
        Word words[sizeof(T) / sizeof(Word)];
        for (Position k = 0; k < sizeof(T) / sizeof(Word); ++k)
          words[k] = word(tree, item * sizeof(T) / sizeof(Word) + k);
        T value;
        __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
        return value;
      });
    };
    if (strip_tiles != nullptr) {
      for (std::size_t k = strip_tiles[strip.number]; k < strip_tiles[strip.number + 1]; ++k)
        for_each_cell(tiles[k], sizeof(T) / sizeof(Word), visit_spot);
    }
    if (starts != nullptr) for_each_listed(starts[strip.number], starts[strip.number + 1].entry, visit_spot);
  }

  template <class Visit>
  QUARTET_DEVICE_INLINE void for_each_cell(Tile tile, Position value_words, const Visit& visit) const {
    const Cell end = order.tile_end(tile.first_cell);
    const Position stop = has_bits ? (end + kWordBits - 1) / kWordBits : end * value_words;
    Position next = has_bits ? tile.first_cell / kWordBits : tile.first_cell * value_words;
    while (next < stop) {
      const Position at = next;
      Word used = descend(cells, at, next);
      if (used != 0 && !has_bits) used = 1, next = (at / value_words + 1) * value_words;
      for (; used != 0; used &= used - 1) {
        const Cell cell =
            has_bits ? at * kWordBits + static_cast<Word>(__builtin_ctz(used)) : at / value_words;
        visit(order.spot_of(cell), has_bits ? cell_values : cells, has_bits ? tile.first_value++ : cell);
      }
    }
  }

  template <class Visit>
  QUARTET_DEVICE_INLINE void for_each_listed(Start start, Position end, const Visit& visit) const {
    Spot spot = {static_cast<Word>(start.row), start.column_before};
    for (Position entry = start.entry, next_row = start.row, row_end = entry; entry < end; ++entry) {
      for (; has_lengths && entry == row_end; row_end += word(lengths, next_row++))
        spot.row = static_cast<Word>(next_row);
      if (!has_lengths && entry != start.entry) spot.row += word(deltas, 2 * entry);
      spot.column += word(deltas, has_lengths ? entry : 2 * entry + 1) + 1;
      visit(spot, values, entry);
    }
  }

  // The word at a position. `next` becomes the first later one whose word may not be zero.
  QUARTET_DEVICE_INLINE Word descend(Tree node, Position at, Position& next) const {
    for (;;) {
      const Position first = at >> node.bits << node.bits;
      next = first + (Position{1} << node.bits);
      if (node.root == 0 || node.bits == 0) return node.root;
      const Word* const line = lines + (std::size_t{node.root} << degree_bits);
      const int below = node.bits - degree_bits;
      if (below == 0 || (line[0] & kPathFlag) == 0) {
        node = {line[(at - first) >> below], below};
        continue;
      }
      node = {line[0] & ~kPathFlag, node.bits - path_bits(line[1])};
      const Position target = first + (Position{path_steps(line[1])} << node.bits);
      if (at < target) next = target;
      if (at >> node.bits != target >> node.bits) return 0;
    }
  }
  QUARTET_DEVICE_INLINE Word word(Tree tree, Position at) const {
    Position next = 0;
    return descend(tree, at, next);
  }

  const Word* lines;
  int degree_bits;

  const std::size_t* strip_tiles;  // the first tile of each strip, then the number of tiles
  const Tile* tiles;
  CellOrder order;
  bool has_bits;  // a cell has a bit, and its value is in `cell_values`
  Tree cells, cell_values;

  const Start* starts;
  bool has_lengths;  // of the rows; `deltas` then are only the columns'
  Tree values, deltas, lengths;
};

}  // namespace quartet::formats::hicamp
