// A good loop with a misspelt distribution, which must be reported rather than ignored.
// RUN: not %qcxx -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error_bad_clause.cpp:{{[0-9]+:[0-9]+}}: error:
// CHECK-NOT: Stack dump
#include "fixture.h"

static void multiply(const Csr& a, const Vec& x, Vec& y) {
#pragma sparse forall distribute(cylic(4), *) onto(2, 1)
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = s;
  }
}

int main() {
  const Csr a = stencil(50);
  const Vec x = numbers(a.cols, 1);
  Vec y(a.rows);
  multiply(a, x, y);
  digest("y", y);
}
