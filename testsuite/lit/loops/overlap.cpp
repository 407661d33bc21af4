// One kernel is given separate, identical and partly overlapping x and y; only the first may be reordered.
// RUN: %same-output --sanitize %s
#include "fixture.h"

static void step(const Csr& a, const double* x, double* y) {
#pragma sparse forall  // PACKED, CONFLICT
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = static_cast<long>(4 * s) % 251;
  }
}

int main() {
  const Csr a = stencil(70);
  const int n = a.rows;
  Vec pool = numbers(3 * n, 1);
  double* const x = pool.data() + n;

// Apart, the same, shifted either way, sharing one element at either end, and apart again.
#pragma sparse hold
  for (int shift : {n, 0, 3, -3, n - 1, 1 - n, -n}) {
    step(a, x, x + shift);
    digest("pool", pool);
  }

  step(a, x, x);
  digest("without a hold", pool);
}
