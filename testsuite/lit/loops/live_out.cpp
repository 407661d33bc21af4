// Counters and temporaries declared at function scope keep their final values, though the last rows are empty.
// RUN: %same-output %s
#include "fixture.h"

static void multiply(const Csr& a, int n, const Vec& x, Vec& y) {
  int i = -1, j = -2, c = -3, last_positive = -4;
  double sum = -5, term = -6;

#pragma sparse forall  // THREADED
  for (i = 0; i < n; i++) {
    sum = 0.5 * i;
    for (j = a.row[i]; j < a.row[i + 1]; j++) {
      c = a.col[j];
      term = a.val[j] * x[c];
      sum += term;
    }
    y[i] = sum;
    if (sum > 0.5 * i) last_positive = i;
  }

  std::printf("i %d j %d c %d last_positive %d\n", i, j, c, last_positive);
  digest("sum, term", Vec{sum, term});
}

int main() {
  const Csr a = irregular(5003, 5003, 107);
  Vec x = numbers(a.cols, 1), y(a.rows);
  multiply(a, a.rows, x, y);

#pragma sparse hold
  for (int n : {a.rows, 2502, 1, 0}) {
    stir(x, y);
    multiply(a, n, x, y);
  }
  digest("y", y);
}
