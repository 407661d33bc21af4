// A forall takes over a loop that already has an omp parallel for with private and reduction clauses.
// RUN: %same-output --clang %s
#include "fixture.h"

static double multiply(const Csr& a, const Vec& x, Vec& y) {
  int j;
  double sum, norm = 0;

#pragma sparse forall  // PACKED
#ifdef _OPENMP
#pragma omp parallel for private(j, sum) reduction(+ : norm) schedule(dynamic, 64)
#endif
  for (int i = 0; i < a.rows; ++i) {
    sum = 0;
    for (j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
    y[i] = sum;
    norm += sum * sum;
  }
  return norm;
}

int main() {
  const Csr a = irregular(12007, 12007, 131);
  Vec x = numbers(a.cols, 1), y(a.rows);

#pragma sparse hold
  for (int it = 0; it < 5; ++it) {
    std::printf("norm %.4f\n", multiply(a, x, y));

#pragma omp parallel for
    for (int i = 0; i < a.rows; ++i) x[i] = bounded(x[i] + y[i]);
  }
  digest("x", x);
}
