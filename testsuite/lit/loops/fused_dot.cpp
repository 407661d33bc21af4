// The product also gathers a dot product, a maximum and a count across rows, each from a non-zero start.
// RUN: %same-output %s
#include "fixture.h"

int main() {
  const Csr a = irregular(15013, 15013, 83);
  const int n = a.rows;
  Vec p = numbers(n, 1), q(n);
  double dot = 1000.5;
  long negative = 3;

#pragma sparse hold
  for (int it = 0; it < 5; ++it) {
    double largest = it == 2 ? 1e9 : 1;

#pragma sparse forall  // PACKED
    for (int i = 0; i < n; ++i) {
      double s = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * p[a.col[j]];
      q[i] = s;
      dot += s * p[i];
      largest = std::max(largest, std::fabs(s));
      if (s < 0) ++negative;
    }

    std::printf("dot %.2f largest %.2f negative %ld\n", dot, largest, negative);
    stir(p, q);
  }
  digest("q", q);
}
