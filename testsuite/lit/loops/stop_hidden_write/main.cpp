// Another file changes a single value inside a hold and nothing announces it, so the program must stop.
// RUN: %qcxx -O2 %S/*.cpp -o %t
// RUN: ! env QUARTET_FORMAT=regu2d %t 2> %t.errors
// RUN: FileCheck %s < %t.errors
// CHECK: hold
#include "../fixture.h"

void stiffen_row(Csr& a, int i);

int main() {
  Csr a = stencil(120);
  Vec x = numbers(a.cols, 1), y(a.rows);

#pragma sparse hold
  for (int it = 0; it < 6; ++it) {
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) {
      double s = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
      y[i] = s;
    }
    stir(x, y);
    if (it == 3) stiffen_row(a, 9001);
  }
  digest("x", x);
}
