// The Bandera paper's general nest, with one hold over several row triplets and values of Loff, Roff and stride.
// RUN: %same-output %s
#include "fixture.h"

struct Section {
  int low, high, step;
  int loff, roff, stride;
};

static void multiply(const Csr& a, Section s, const double* x, double* y) {
  const int* row = a.row.data();
  const int* column = a.col.data();
  const double* data = a.val.data();

#pragma sparse forall  // PACKED
  for (int i = s.low; i <= s.high; i += s.step)
    for (int j = row[i] + s.loff; j <= row[i + 1] - s.roff; j += s.stride) y[i] += data[j] * x[column[j]];
}

int main() {
  const Csr a = irregular(7001, 5003, 23);
  const Section sections[] = {
      {0, a.rows - 1, 1, 0, 1, 1},                               // everything
      {0, a.rows - 1, 1, 1, 1, 1},                               // the same rows without their first entries
      {3, a.rows - 9, 2, 0, 3, 1},                               // short rows end before they start
      {1, a.rows - 1, 5, 2, 2, 3}, {1, a.rows - 1, 5, 2, 2, 2},  // differs from the last only in its stride
      {90, 80, 1, 0, 1, 1},                                      // no rows at all
  };
  Vec x = numbers(a.cols, 1), y = numbers(a.rows, 2);

#pragma sparse hold
  for (int it = 0; it < 3; ++it) {
    for (const Section& s : sections) multiply(a, s, x.data(), y.data());
    digest("y", y);
    stir(x, y);
  }
}
