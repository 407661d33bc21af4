// Another file changes a single value inside a hold and nothing announces it. The copy must follow.
// RUN: %same-output --require refreshes=1 --formats regu2d %S
#include "../fixture.h"

void stiffen_row(Csr& a, int i);

int main() {
  Csr a = stencil(120);
  Vec x = numbers(a.cols, 1), y(a.rows);

#pragma sparse hold
  for (int it = 0; it < 6; ++it) {
#pragma sparse forall  // PACKED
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
