// Values and then a column are written inside a hold, with no changed.
// RUN: %same-output --sanitize %s
#include "fixture.h"

int main() {
  Csr a = stencil(75);
  const int n = a.rows, entries = a.row[n];
  const int* row = a.row.data();
  int* col = a.col.data();
  double* val = a.val.data();
  Vec x = numbers(n, 1), y(n);

#pragma sparse hold
  for (int it = 0; it < 10; ++it) {
#pragma sparse forall  // PACKED
    for (int i = 0; i < n; ++i) {
      double s = 0;
      for (int j = row[i]; j < row[i + 1]; ++j) s += val[j] * x[col[j]];
      y[i] = s;
    }
    stir(x, y);

    if (it == 1) val[12345] = 2.5;
    if (it == 3)
      for (int j = 0; j < entries; ++j) val[j] *= -2;
    if (it == 5) col[777] = n - 1;
    if (it == 9) val[0] += 1;  // after the last product, but before the hold ends
  }
  digest("x", x);
  digest("val", a.val);
}
