// A row list and a row mask: rows not visited have wild extents and columns, and their outputs stay untouched.
// RUN: %same-output --sanitize %s
#include "fixture.h"

int main() {
  Csr a = irregular(6000, 6000, 31);
  const int n = a.rows;
  std::vector<int> start(n), count(n), listed;
  std::vector<char> active(n);
  for (int i = 0; i < n; ++i) {
    start[i] = a.row[i];
    count[i] = a.row[i + 1] - a.row[i];
    active[i] = i % 7 < 4;
    if (active[i]) continue;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) a.col[j] = -2000000000;
    if (i % 2) start[i] = count[i] = 1000000000;
  }
  for (int k = 0; k < n; ++k)
    if (int i = k * 77 % n; active[i]) listed.push_back(i);

  const int visited = static_cast<int>(listed.size());
  Vec x = numbers(n, 1), y(n, -1.0), z(n, -2.0);

#pragma sparse hold
  for (int it = 0; it < 48; ++it) {
#pragma sparse forall  // PACKED
    for (int k = 0; k < visited; ++k) {
      const int i = listed[k];
      double s = 0;
      for (int j = start[i]; j < start[i] + count[i]; ++j) s += a.val[j] * x[a.col[j]];
      y[i] = s;
    }
    stir(x, y);

#pragma sparse forall  // PACKED
    for (int i = 0; i < n; ++i) {
      if (!active[i]) continue;
      double s = 0;
      for (int j = 0; j < count[i]; ++j) s += a.val[start[i] + j] * x[a.col[start[i] + j]];
      z[i] = s;
    }
    stir(x, z);
  }
  digest("x", x);
  digest("y", y);
  digest("z", z);
}
