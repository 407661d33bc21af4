// Reading and comparing the values of a matrix.
#pragma once

#include <cmath>

namespace quartet::matrix {

template <class AnyMatrix>
double imaginary_part(const AnyMatrix& matrix, int entry) {
  return matrix.imag.empty() ? 0 : matrix.imag[entry];
}

// Equal, or both NaN.
inline bool are_alike(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace quartet::matrix
