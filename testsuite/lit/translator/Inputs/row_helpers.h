// Helpers that do more than return a sum, in a header with no directive.
#pragma once

#include <algorithm>

template <class Matrix, class Vector>
struct Rows {
  static void add(const Matrix& a, const Vector& x, Vector& y, int i) {
    typename Vector::value_type s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] += s;
  }
  void set(const Matrix& a, const Vector& x, Vector& y, int i) const;
};

template <class Matrix, class Vector>
void Rows<Matrix, Vector>::set(const Matrix& a, const Vector& x, Vector& y, int i) const {
  y[i] = 1;
  for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] -= a.val[j] * x[a.col[j]];
}

constexpr void relax(const int* row, const int* col, const double* val, const double* x, int i,
                     double& best) {
  for (int j = row[i]; j < row[i + 1]; ++j) best = std::min(best, val[j] + x[col[j]]);
}
