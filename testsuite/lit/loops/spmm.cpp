// Sparse times a dense block, in both loop orders, where the gaps of the leading dimension stay untouched.
// RUN: %same-output %s
#include "fixture.h"

static void add_row_major(const Csr& a, int width, int ld, const double* x, double* y) {
#pragma sparse forall  // THREADED
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
      const double v = a.val[j];
      for (int k = 0; k < width; ++k) y[i * ld + k] += v * x[a.col[j] * ld + k];
    }
}

static void set_column_major(const Csr& a, int width, const double* x, double* y) {
#pragma sparse forall  // THREADED, CONFLICT?
  for (int i = 0; i < a.rows; ++i)
    for (int k = 0; k < width; ++k) {
      double s = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[k * a.cols + a.col[j]];
      y[k * a.rows + i] = s;
    }
}

int main() {
  const Csr a = irregular(3001, 2503, 89);
  const int ld = 8;
  Vec x = numbers(a.cols * ld, 1), y = numbers(a.rows * ld, 2);

#pragma sparse hold
  for (int width : {5, 1, 8, 3}) {
    add_row_major(a, width, ld, x.data(), y.data());
    digest("row-major", y);
    set_column_major(a, width, x.data(), y.data());
    digest("column-major", y);
    stir(x, y);
  }
}
