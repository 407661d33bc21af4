#include "testsuite/benchmarks/product.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/matrix/structure.h"

namespace quartet::bench {
namespace {

std::optional<Matrix> triangle_if_symmetric(const Matrix& a) {
  if (matrix::measure_structure(a).symmetry != "symmetric") return std::nullopt;
  Matrix lower;
  lower.rows = lower.columns = a.rows;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = a.row[i]; j < a.row[i + 1] && a.col[j] <= i; ++j) {
      lower.col.push_back(a.col[j]);
      lower.val.push_back(a.val[j]);
    }
    lower.row.push_back(lower.entries());
  }
  return lower;
}

void enter_openmp(const Matrix& a, bool /*is_triangle*/, const double* x, double* y, const Use& use) {
  use([&] {
#pragma omp parallel for
    for (int i = 0; i < a.rows; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] = sum;
    }
  });
}

}  // namespace

Product::Product(Matrix matrix)
    : a(std::move(matrix)),
      lower_triangle(triangle_if_symmetric(a)),
      x(a.columns),
      y(a.rows),
      expected_(a.rows),
      tolerance_(a.rows) {
  for (int column = 0; column < a.columns; ++column) x[column] = 2 + std::sin(column);
  for (int i = 0; i < a.rows; ++i) {
    double magnitude = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
      expected_[i] += a.val[j] * x[a.col[j]];
      magnitude += std::abs(a.val[j] * x[a.col[j]]);
    }
    // Two orders of summation differ by at most the rounding errors of the row's terms.
    tolerance_[i] = (a.row[i + 1] - a.row[i] + 1) * std::numeric_limits<double>::epsilon() * magnitude;
  }
}

Verifier Product::verifier() {
  const auto is_right = [this] {
    for (int i = 0; i < a.rows; ++i) {
      const bool same = y[i] == expected_[i] || (std::isnan(y[i]) && std::isnan(expected_[i]));
      const bool near = std::abs(y[i] - expected_[i]) <= tolerance_[i];
      if (!same && !near) return false;
    }
    return true;
  };
  // Finite, since a library may scale the old y by zero.
  return {.spoil = [this] { std::ranges::fill(y, -1e300); }, .is_right = is_right};
}

std::vector<Peer> peers() {
  return {
      {"OpenMP", enter_openmp, false},
#ifdef QUARTET_HAS_EIGEN
      kEigen,
#endif
#ifdef QUARTET_HAS_LIBRSB
      kLibrsb,
#endif
#ifdef QUARTET_HAS_MKL
      kMkl,
#endif
  };
}

}  // namespace quartet::bench
