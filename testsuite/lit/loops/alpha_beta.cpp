// y = alpha A x + beta y in two spellings: with beta = 0, a NaN in y survives the first but not the second.
// RUN: %same-output %s
#include "fixture.h"

static void always_reads_y(double alpha, const Csr& a, const Vec& x, double beta, Vec& y) {
#pragma sparse forall  // PACKED
  for (int i = 0; i < a.rows; ++i) {
    double sum = 0.0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
    y[i] = alpha * sum + beta * y[i];
  }
}

static void tests_beta(double alpha, const Csr& a, const Vec& x, double beta, Vec& y) {
#pragma sparse forall  // PACKED
  for (int i = 0; i < a.rows; ++i) {
    const int first = a.row[i], last = a.row[i + 1];
    double sum = 0.0;
    for (int j = first; j < last; ++j) sum = sum + x[a.col[j]] * a.val[j];
    if (beta == 0.0)
      y[i] = alpha * sum;
    else
      y[i] = alpha * sum + beta * y[i];
  }
}

int main() {
  const Csr a = irregular(4099, 3001, 7);
  const Vec x = numbers(a.cols, 1);
  Vec u = numbers(a.rows, 2);
  for (int i = 0; i < a.rows; i += 37) u[i] = kNaN;
  Vec v = u;

#pragma sparse hold
  for (double beta : {0.5, 0.0, -2.0, 1.0}) {
    always_reads_y(1.5 + beta, a, x, beta, u);
    tests_beta(1.5 + beta, a, x, beta, v);
    digest("u", u);
    digest("v", v);
  }
}
