// Reading and comparing the values of a matrix.
#pragma once

#include <cmath>
#include <span>

#include "quartet/matrix_calls.h"

namespace quartet::matrix {

// A matrix that is only read.
struct View {
  explicit View(const detail::MatrixView& matrix)
      : rows(matrix.rows),
        columns(matrix.columns),
        row(matrix.row.data, matrix.row.size),
        col(matrix.col.data, matrix.col.size),
        val(matrix.val.data, matrix.val.size),
        imag(matrix.imag.data, matrix.imag.size) {}

  int rows, columns;
  std::span<const int> row, col;
  std::span<const double> val, imag;
};

template <class AnyMatrix>
double imaginary_part(const AnyMatrix& matrix, int entry) {
  return matrix.imag.empty() ? 0 : matrix.imag[entry];
}

// Equal, or both NaN.
inline bool are_alike(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace quartet::matrix
