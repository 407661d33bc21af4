// Scatters and products with a dense matrix on a mesh of ranks, while their vectors and values change.
// RUN: %same-output --ranks 3,4 --threads 2 --formats auto,dag --self-check --require 'line=13,ranks=N,distribution=cyclic(3),cyclic(5)' \
// RUN:   --require line=16,ranks=N,format=regu2d --require 'line=27,ranks=N,distribution=block,cyclic(2)' %s
#include "../loops/fixture.h"

static void iterate(Csr a, int width) {
  const int n = a.rows;
  Vec x = numbers(n, 1), y = numbers(n, 2), weight(n, 2), from = numbers(4 * n, 3), to = numbers(4 * n, 4);
  std::vector<int> row_of;
  for (int i = 0; i < n; ++i) row_of.resize(a.row[i + 1], i);
#pragma sparse hold
  for (int step = 0; step < 5; ++step) {
#pragma sparse forall distribute(cyclic(3), cyclic(5)) enumerate(global)
    for (int i = n - 1; i >= 0; i -= 2)
      for (int j = a.row[i] + 1; j < a.row[i + 1]; ++j) y[a.col[j]] += a.val[j] * (x[i] / weight[i]);
#pragma sparse forall distribute(balanced, balanced) onto(3, 3) format(regu2d)
    for (int j = 0; j < a.row[n]; ++j) x[row_of[j]] += a.val[j] * (y[a.col[j]] / weight[a.col[j]]);
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      x[i] = step == 3 && i == n / 2 ? kNaN : bounded(x[i]) + (step == 1 ? 0 : 0.125);
      y[i] = bounded(y[i]);
    }
    // A zero or a NaN on any rank sends all of them back to their own rows.
#pragma sparse forall distribute(*, block)
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[a.col[j]] = std::min(y[a.col[j]], a.val[j] + x[i]);
#pragma sparse forall distribute(block, cyclic(2)) onto(2, 3)
    for (int i = 0; i < n; ++i)
      for (int c = 0; c < width; ++c)
        for (int j = a.row[i]; j < a.row[i + 1]; ++j) to[4 * i + c] -= a.val[j] * from[4 * a.col[j] + c];
#pragma sparse forall distribute(cyclic(1), balanced) onto(2, 2)
    for (int i = 0; i < n; ++i)
      for (int c = 0; c < width; ++c) {
        double sum = 0;
        for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * to[width * a.col[j] + c];
        from[width * i + c] = 0.5 * sum + 2 * from[width * i + c];
      }
#pragma sparse forall
    for (int i = 0; i < 4 * n; ++i) from[i] = bounded(from[i]), to[i] = bounded(to[i]);
#pragma sparse forall
    for (int i = 0; i < n; ++i) x[i] = bounded(x[i]), y[i] = bounded(y[i]);
    if (step == 1) a.val[a.row[n - 9]] += 1;
    if (step == 2) width = 4;
  }
  digest("x", x);
  digest("y", y);
  digest("from", from);
  digest("to", to);
}

int main() { iterate(irregular(3001, 3001, 7), 3); }
