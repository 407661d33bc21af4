// Chooses Regu2D's parameters for a matrix.
#pragma once

#include "runtime/formats/format.h"
#include "runtime/formats/regu2d/features.h"
#include "runtime/formats/survey.h"

namespace quartet::formats::regu2d {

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

// Whether the source outgrows the second-level cache, and is read out of order often enough to matter.
bool is_scattered(const MatrixView& matrix, const Survey& sample);

// The share of entries that will be stored in quads.
double taken_as_quads(const Survey& sample);

Tuning tune(const MatrixView& matrix, const Survey& sample);

}  // namespace quartet::formats::regu2d
