// The textbook loop, which adds each product straight into y, on a regular and an irregular matrix.
// RUN: %same-output --clang --sanitize %s
#include "fixture.h"

static void iterate(const Csr& a) {
  const int n = a.rows;
  const std::vector<int>& row = a.row;
  const std::vector<int>& col = a.col;
  const Vec& val = a.val;
  Vec x = numbers(a.cols, 1), y = numbers(n, 2);

#pragma sparse hold
  for (int it = 0; it < 6; ++it) {
#pragma sparse forall  // PACKED
    for (int i = 0; i < n; ++i)
      for (int j = row[i]; j < row[i + 1]; ++j) y[i] = y[i] + val[j] * x[col[j]];
    stir(x, y);
  }
  digest("x", x);
  digest("y", y);
}

int main() {
  iterate(stencil(71));
  iterate(irregular(6001, 7013, 3));
}
