// Damped Jacobi that skips the diagonal, which a row may store any number of times, and swaps its vectors.
// RUN: %same-output %s
#include "fixture.h"

static void smooth(const Csr& a) {
  const int n = a.rows;
  const double omega = 0.75;
  const Vec b = numbers(n, 1);
  Vec x = numbers(n, 2), next(n), diag(n);
  for (int i = 0; i < n; ++i) diag[i] = 1 << i % 3;
  x[1234] = kInf;  // a skipped entry is not a zero: next[1234] is Inf, not NaN

#pragma sparse hold
  for (int sweep = 0; sweep < 5; ++sweep) {
#pragma sparse forall  // PACKED
    for (int i = 0; i < n; ++i) {
      double off = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
        if (a.col[j] != i) off += a.val[j] * x[a.col[j]];
      }
      next[i] = (1 - omega) * x[i] + omega * (b[i] - off) / diag[i];
    }
    digest("next", next);
    for (double& e : next) e = bounded(e);
    x.swap(next);
  }
}

int main() {
  smooth(stencil(64));
  smooth(irregular(5000, 5000, 13));
}
