// The row loop calls through a pointer, which could do anything, and there is no independent clause.
// RUN: not %qcxx -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error_opaque_call.cpp:{{[0-9]+:[0-9]+}}: error:
// CHECK-NOT: Stack dump
#include "fixture.h"

void multiply(const Csr& a, const Vec& x, Vec& y, double (*finish)(double)) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = finish(s);
  }
}

static double running_total(double s) {
  static double total = 0;
  return total += s;
}

int main() {
  const Csr a = stencil(50);
  Vec y(a.rows);
  multiply(a, numbers(a.cols, 1), y, running_total);
  digest("y", y);
}
