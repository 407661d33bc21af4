#pragma once

#include <vector>

template <class Scalar, class Index>
struct Matrix {
  using scalar_type = Scalar;
  using index_type = Index;

  Index rows;
  std::vector<Index> offsets, columns;
  std::vector<Scalar> values;
};

template <class M, class Vector>
void multiply(const M& a, const Vector& x, Vector& y) {
  using Index = typename M::index_type;

#pragma sparse forall  // PACKED
  for (Index i = 0; i < a.rows; ++i) {
    typename M::scalar_type sum{};
    for (Index j = a.offsets[i]; j < a.offsets[i + 1]; ++j) sum += a.values[j] * x[a.columns[j]];
    y[i] = sum;
  }
}

// Defined in other.cpp, which instantiates multiply for the same types as main.cpp.
void multiply_twice(const Matrix<double, long long>& a, const std::vector<double>& x, std::vector<double>& y);
