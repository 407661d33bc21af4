// Reading and comparing the values of a Matrix.
#pragma once

#include <cmath>

#include "quartet/matrix.h"

namespace quartet::matrix {

inline double imaginary_part(const Matrix& matrix, int entry) {
  return matrix.imag.empty() ? 0 : matrix.imag[entry];
}

// Equal, or both NaN.
inline bool are_alike(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace quartet::matrix
