// Forward and backward sweeps look like products but read what earlier rows wrote, so their order must hold.
// RUN: %same-output --clang %s
#include "fixture.h"

// Each new value is cut to a small integer, so that it stays exact however long the chain of rows is.
static void symmetric_sweep(const Csr& a, const Vec& b, Vec& x) {
#pragma sparse forall  // LEVELS
  for (int i = 0; i < a.rows; ++i) {
    double s = b[i];
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      if (a.col[j] != i) s -= a.val[j] * x[a.col[j]];
    x[i] = static_cast<long>(s * 4) % 251;
  }

#pragma sparse forall  // LEVELS
  for (int i = a.rows - 1; i >= 0; --i) {
    double s = b[i];
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s -= a.val[j] * x[a.col[j]];
    x[i] = static_cast<long>(x[i] + s * 4) % 251;
  }
}

int main() {
  // The irregular pattern is unsymmetric: a row must also wait for earlier rows that read its old value.
  for (const Csr& a : {stencil(80), irregular(6007, 6007, 103)}) {
    const Vec b = numbers(a.rows, 1);
    Vec x = numbers(a.rows, 2);
    symmetric_sweep(a, b, x);

#pragma sparse hold
    for (int it = 0; it < 3; ++it) symmetric_sweep(a, b, x);
    digest("x", x);
  }
}
