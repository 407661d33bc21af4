// The solver's building blocks. They know nothing of the iteration.
#pragma once

#include "../example.h"

// y = A x
void multiply(const Matrix& a, const Vector& x, Vector& y);

// One forward and one backward Gauss-Seidel sweep on A z = r, starting from z = 0.
void symmetric_gauss_seidel(const Matrix& a, const Vector& r, Vector& z);

inline double dot(const Vector& x, const Vector& y) {
  double sum = 0;
#pragma sparse forall
  for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * y[i];
  return sum;
}

// y = alpha x + beta y
inline void combine(double alpha, const Vector& x, double beta, Vector& y) {
#pragma sparse forall
  for (std::size_t i = 0; i < x.size(); ++i) y[i] = alpha * x[i] + beta * y[i];
}
