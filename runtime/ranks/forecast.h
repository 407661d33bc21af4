// What a product costs on a mesh of ranks, by which `auto` chooses one.
//
// Vectors are partitioned as the rows are, into one part for each rank. On a mesh of R x C, rank i * C + j
// multiplies the rows of C parts, from i * C on, by the columns of R parts, from j * R on. Whole rows are R
// x 1.
#pragma once

#include <cstdint>
#include <span>

#include "quartet/distribution.h"
#include "runtime/formats/format.h"
#include "runtime/support/parts.h"

namespace quartet::detail::ranks {

// Of one rank, in one product.
struct Forecast {
  long entries = 0, rows = 0;
  long elements = 0;  // of the source that it receives, and partial results that it sends
  long messages = 0;

  // In entries.
  double cost() const;
};

// As square as it can be.
Mesh square_mesh(int ranks);

Range rows_of_mesh_row(Partition partition, Mesh mesh, int rank);

// Rows of the matrix, from `first_row` on, among which are those of the rank's mesh row.
struct SomeRows {
  const formats::MatrixView& view;
  long first_row = 0;
  long column_base = 0;  // the row that column 0 is aligned with
};

Forecast forecast(const SomeRows& matrix, Partition partition, Mesh mesh, int rank);

// The slowest rank sets the pace.
bool is_clearly_faster(std::span<const Forecast> one, std::span<const Forecast> other);

}  // namespace quartet::detail::ranks
