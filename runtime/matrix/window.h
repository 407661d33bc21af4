// Making only some rows of a matrix, so that no rank ever has all of it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "quartet/matrix.h"
#include "runtime/support/parts.h"

namespace quartet::matrix {

// One of several equal, consecutive shares of the rows. The other rows are left empty.
struct Window {
  int share = 0, shares = 1;

  detail::Range of(std::int64_t rows) const { return detail::share_of(rows, share, shares); }
};

// The members of a Matrix, whose type is another one under --mpi.
struct Arrays {
  int rows = 0, columns = 0;
  std::vector<int> row, col;
  std::vector<double> val, imag;
};

// As load_matrix(), assemble_matrix() and save_matrix().
Arrays load_window(const std::string& spec, Window window, const Team& team);
Arrays assemble_window(int rows, int columns, Window window, const RowMaker& make_row);
void save_arrays(Arrays arrays, const std::string& path, const std::string& form);

}  // namespace quartet::matrix
