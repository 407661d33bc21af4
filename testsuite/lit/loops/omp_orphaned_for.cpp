// An orphaned omp for nowait, whose neighbours count on its static schedule, is shared among the caller's team.
// RUN: %same-output --clang %s
#include "fixture.h"

static void add_product(const Csr& a, const Vec& x, Vec& y) {
#pragma sparse forall  // PACKED
#pragma omp for schedule(static) nowait
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] += s;
  }
}

int main() {
  const Csr a = irregular(16001, 16001, 137);
  const int n = a.rows;
  Vec x = numbers(n, 1), y(n), next(n);

#pragma sparse hold
  {
#pragma omp parallel num_threads(3)
    for (int it = 0; it < 8; ++it) {
#pragma omp for schedule(static) nowait
      for (int i = 0; i < n; ++i) y[i] = 2 * x[i];

      add_product(a, x, y);

#pragma omp for schedule(static)
      for (int i = 0; i < n; ++i) next[i] = bounded(y[i]);

#pragma omp single
      x.swap(next);
    }
    add_product(a, x, y);  // and once with no team at all
  }
  digest("x", x);
  digest("y", y);
}
