// No hold is written, and the forall alone keeps a copy.
// RUN: %same-output %s
#include "fixture.h"

void power_steps(int n, const int* row, const int* col, const double* val, double* x, double* y, int steps) {
  for (int it = 0; it < steps; ++it) {
#pragma sparse forall  // PACKED
    for (int i = 0; i < n; ++i) {
      double s = 0;
      for (int j = row[i]; j < row[i + 1]; ++j) s += val[j] * x[col[j]];
      y[i] = s;
    }
    for (int i = 0; i < n; ++i) x[i] = static_cast<long>(x[i] + 4 * y[i]) % 251;
  }
}

int main() {
  Csr a = irregular(5003, 5003, 5);
  Vec x = numbers(a.cols, 1), y(a.rows);
  power_steps(a.rows, a.row.data(), a.col.data(), a.val.data(), x.data(), y.data(), 20);
  digest("x", x);

  // The added hold ended with the loop, so this edit needs no announcement.
  a.val[1234] += 1;
  power_steps(a.rows, a.row.data(), a.col.data(), a.val.data(), x.data(), y.data(), 20);
  digest("x", x);
}
