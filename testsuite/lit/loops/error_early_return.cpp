// A return leaves the row loop part of the way through, and the later rows must then stay unwritten.
// RUN: not %qcxx -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error_early_return.cpp:{{[0-9]+:[0-9]+}}: error:
// CHECK-NOT: Stack dump
#include "fixture.h"

static bool multiply_within(double limit, const Csr& a, const Vec& x, Vec& y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    if (std::fabs(s) > limit) return false;
    y[i] = s;
  }
  return true;
}

int main() {
  const Csr a = irregular(3001, 3001, 149);
  Vec y(a.rows, 99.0);
  std::printf("within the limit: %d\n", multiply_within(350, a, numbers(a.cols, 1), y));
  digest("y", y);
}
