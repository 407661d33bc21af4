// Offsets and columns count from 1, as they do when the arrays come from Fortran.
// RUN: %same-output --sanitize %s
#include "fixture.h"

extern "C" void matvec_(const int* n, const int* ia, const int* ja, const double* a, const double* x,
                        double* y) {
#pragma sparse forall  // PACKED
  for (int i = 1; i <= *n; ++i) {
    double t = 0.0;
    for (int k = ia[i - 1]; k <= ia[i] - 1; ++k) t += a[k - 1] * x[ja[k - 1] - 1];
    y[i - 1] = t;
  }
}

static void iterate(Csr a) {
  for (int& offset : a.row) ++offset;
  for (int& column : a.col) ++column;
  Vec x = numbers(a.cols, 1), y(a.rows, 99.0);

#pragma sparse hold
  for (int it = 0; it < 5; ++it) {
    matvec_(&a.rows, a.row.data(), a.col.data(), a.val.data(), x.data(), y.data());
    stir(x, y);
  }
  digest("x", x);
  digest("y", y);
}

int main() {
  iterate(stencil(53));
  iterate(irregular(3001, 3500, 61));
}
