// Sparse times sparse, first into a dense array and then into a pattern that was worked out beforehand.
// RUN: %same-output %s
#include "fixture.h"

int main() {
  const Csr a = irregular(2003, 2500, 97), b = irregular(2500, 150, 101);
  const int n = a.rows, m = b.cols;
  Vec dense(n * m, 0.0);

#pragma sparse forall  // THREADED
  for (int i = 0; i < n; ++i)
    for (int p = a.row[i]; p < a.row[i + 1]; ++p) {
      const int k = a.col[p];
      for (int q = b.row[k]; q < b.row[k + 1]; ++q) dense[i * m + b.col[q]] += a.val[p] * b.val[q];
    }
  digest("dense", dense);

  Csr c;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < m; ++j)
      if (dense[i * m + j] != 0) c.add(j, kNaN);
    c.end_row();
  }

#pragma sparse forall  // THREADED
  for (int i = 0; i < n; ++i)
    for (int r = c.row[i]; r < c.row[i + 1]; ++r) {
      double s = 0;
      for (int p = a.row[i]; p < a.row[i + 1]; ++p)
        for (int q = b.row[a.col[p]]; q < b.row[a.col[p] + 1]; ++q)
          if (b.col[q] == c.col[r]) s += a.val[p] * b.val[q];
      c.val[r] = s;
    }
  digest("pattern", c.val);
}
