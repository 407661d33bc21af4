#include "testsuite/benchmarks/product.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "quartet/forall.h"
#include "runtime/matrix/structure.h"

namespace quartet::bench {
namespace {

// No element of X is larger.
constexpr double kLargestSource = 4;

template <class T>
T number(double real, double imaginary) {
  if constexpr (std::is_same_v<T, Complex>) {
    return {real, imaginary};
  } else {
    return static_cast<T>(real);
  }
}

template <class T>
std::vector<T> values_of(const Matrix& a) {
  std::vector<T> values(a.entries());
  for (int j = 0; j < a.entries(); ++j) values[j] = number<T>(a.val[j], a.imag.empty() ? 0 : a.imag[j]);
  return values;
}

}  // namespace

Matrix load_real(const std::string& input) {
  Matrix matrix = load_matrix(input);
  matrix.imag.clear();
  return matrix;
}

Matrix transpose(const Matrix& a) {
  Matrix result = {a.columns, a.rows, std::vector<int>(a.columns + 1), a.col, a.val, {}};
  for (const int column : a.col) ++result.row[column + 1];
  std::partial_sum(result.row.begin(), result.row.end(), result.row.begin());
  std::vector<int> next = result.row;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
      const int place = next[a.col[j]]++;
      result.col[place] = i;
      result.val[place] = a.val[j];
    }
  }
  return result;
}

Matrix lower_triangle_of(const Matrix& a) {
  Matrix lower;
  lower.rows = lower.columns = a.rows;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = a.row[i]; j < a.row[i + 1] && a.col[j] <= i; ++j) {
      lower.col.push_back(a.col[j]);
      lower.val.push_back(a.val[j]);
      if (!a.imag.empty()) lower.imag.push_back(a.imag[j]);
    }
    lower.row.push_back(lower.entries());
  }
  return lower;
}

bool is_symmetric(const Matrix& a) { return matrix::measure_structure(a).symmetry == "symmetric"; }

template <class T>
ProductOf<T>::ProductOf(Matrix matrix, int block_width)
    : a(std::move(matrix)),
      lower_triangle(is_symmetric(a) ? std::optional(lower_triangle_of(a)) : std::nullopt),
      width(block_width),
      values(values_of<T>(a)),
      x(static_cast<std::size_t>(a.columns) * width),
      y(static_cast<std::size_t>(a.rows) * width),
      triangle_values_(lower_triangle ? values_of<T>(*lower_triangle) : std::vector<T>()),
      expected_(y.size()),
      tolerance_(a.rows) {
#pragma omp parallel for
  for (long k = 0; k < std::ssize(x); ++k) x[k] = number<T>(2 + std::sin(k), static_cast<double>(k % 3) - 1);
#pragma omp parallel for
  for (long i = 0; i < a.rows; ++i) {
    double magnitude = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
      for (long k = 0; k < width; ++k) expected_[i * width + k] += values[j] * x[long{a.col[j]} * width + k];
      magnitude += kLargestSource * std::abs(values[j]);
    }
    // Two orders of summation differ by at most the rounding errors of the row's terms.
    using Limits = std::numeric_limits<decltype(std::abs(T()))>;
    tolerance_[i] = (a.row[i + 1] - a.row[i] + 2) * (Limits::epsilon() * magnitude + Limits::min());
  }
}

template <class T>
Verifier ProductOf<T>::verifier() {
  const auto is_right = [this] {
    bool all_agree = true;
#pragma omp parallel for reduction(&& : all_agree)
    for (long i = 0; i < a.rows; ++i) {
      for (long k = i * width; k < (i + 1) * width; ++k) {
        all_agree = all_agree && (y[k] == expected_[k] || std::abs(y[k] - expected_[k]) <= tolerance_[i] ||
                                  (detail::is_nan(y[k]) && detail::is_nan(expected_[k])));
      }
    }
    return all_agree;
  };
  // Finite, since a library may scale the old y by zero.
  return {.spoil = [this] { std::ranges::fill(y, number<T>(-1e30, 0)); }, .is_right = is_right};
}

template <class T>
Operands ProductOf<T>::operands(bool as_triangle) {
  auto& matrix = const_cast<Matrix&>(as_triangle ? *lower_triangle : a);
  return {.scalar = detail::scalar_of<T>(),
          .rows = a.rows,
          .columns = a.columns,
          .width = width,
          .row = matrix.row.data(),
          .col = matrix.col.data(),
          .val = as_triangle ? triangle_values_.data() : values.data(),
          .x = x.data(),
          .y = y.data(),
          .is_triangle = as_triangle};
}

template class ProductOf<float>;
template class ProductOf<double>;
template class ProductOf<Complex>;

}  // namespace quartet::bench
