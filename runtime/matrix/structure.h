// What can be said of a matrix without knowing the loop that uses it.
#pragma once

#include <optional>
#include <string_view>

#include "quartet/matrix.h"

namespace quartet::matrix {

// Counting stops here: more values than 16-bit codes can name gain nothing from a table.
inline constexpr int kMaxDistinctValues = 1 << 16;

struct Structure {
  int shortest_row = 0;
  int longest_row = 0;
  double mean_row = 0;
  double row_deviation = 0;  // the standard deviation of the rows' lengths
  int empty_rows = 0;
  int empty_columns = 0;
  // How far below and above the diagonal the entries reach.
  int lower_bandwidth = 0;
  int upper_bandwidth = 0;
  // The first that holds of "symmetric", "hermitian", "skew-symmetric", "structurally symmetric", "general".
  std::string_view symmetry;
  int stored_zeros = 0;
  int duplicates = 0;                  // entries at the position of an earlier one
  std::optional<int> distinct_values;  // by their bits; none if more than kMaxDistinctValues
  double sum = 0;                      // of the real parts
};

// Each row must be in order of column, as load_matrix leaves it.
Structure measure_structure(const Matrix& matrix);

}  // namespace quartet::matrix
