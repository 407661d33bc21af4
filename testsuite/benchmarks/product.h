// The job Y = A X, and Quartet's ways of doing it. X and Y are vectors, or blocks stored row by row.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "quartet/matrix.h"
#include "quartet/strategy.h"
#include "testsuite/benchmarks/benchmark.h"

namespace quartet::bench {

using Complex = std::complex<double>;

// With no imaginary parts.
Matrix load_real(const std::string& input);

Matrix transpose(const Matrix& a);
// With the diagonal.
Matrix lower_triangle_of(const Matrix& a);
// To the bit.
bool is_symmetric(const Matrix& a);

// A product as a peer is handed it. The arrays are writable only because the libraries' interfaces are.
struct Operands {
  Scalar scalar;
  int rows, columns, width;
  int *row, *col;
  void *val, *x, *y;
  bool is_triangle;  // the lower one, which stands for a symmetric matrix

  int entries() const { return row[rows]; }
};

// T is float, double or Complex.
template <class T>
class ProductOf {
 public:
  explicit ProductOf(Matrix matrix, int block_width = 1);

  // Compares y with the plain serial loop's.
  Verifier verifier();
  Operands operands(bool as_triangle = false);

  const Matrix a;
  const std::optional<Matrix> lower_triangle;  // if A is symmetric
  const int width;
  std::vector<T> values;  // A's
  std::vector<T> x;
  std::vector<T> y;

 private:
  std::vector<T> triangle_values_;
  std::vector<T> expected_;
  std::vector<double> tolerance_;  // for each row
};

using Product = ProductOf<double>;

// Translated code. The first two have their own copies of A. A null format is a forall alone, on auto; any
// other is asked for by a hold.
template <class T>
Contender forall_in(const char* format, ProductOf<T>& product);
// It keeps the transpose of the product's matrix, and scatters.
Contender forall_transposed(Product& product);
Contender unplanned_on_vectors(Product& product);
Contender unplanned_on_pointers(Product& product);

// The same text with its directive, and with none.
void multiply_by_forall(Product& product);
void multiply_serially(Product& product);

}  // namespace quartet::bench
