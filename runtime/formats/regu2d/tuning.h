// Chooses Regu2D's parameters for a matrix, and forecasts what it will cost.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats::regu2d {

// The parts of Regu2D, which QUARTET_REGU2D_OFF turns off to show what each is worth.
struct Features {
  bool partitioning = true;
  bool arrangement = true;
  bool merging = true;
  bool balance = true;
  bool compression = true;  // of indices; needs partitioning
  bool values = true;       // their coding; needs compression
  bool reordering = true;   // hot columns first
  bool quads = true;
};

struct Tuning {
  Features features;
  // P: the most rows in a strip.
  std::int64_t strip_rows = 0;
  // T1: the most by which the lengths in a group may differ.
  std::uint32_t length_spread = 0;
  // T2, for each row of the strip: a block with fewer entries takes in the next chunk.
  std::int64_t merge_below = 0;
  // A block with fewer entries for each column that it spans is cold.
  std::int64_t cold_below = 0;
  // The work of a row, counted in entries.
  std::int64_t row_weight = 0;
  bool finds_quads = false;
  bool try_reordering = false;
  bool prefetch_new_lines = false;
};

// Reads QUARTET_REGU2D_OFF anew. A name that it does not know stops the program.
Tuning tune(const MatrixView& matrix);

Cost estimate(const MatrixView& matrix, int threads);

}  // namespace quartet::formats::regu2d
