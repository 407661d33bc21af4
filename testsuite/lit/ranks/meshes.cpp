// Clauses deal a product's blocks to the ranks, and `auto` takes a 2D mesh where row blocks would cost more.
// DEFINE: %{meshes} = --require line=23,distribution=balanced,balanced --require ranks=N,enumeration=tables
// RUN: %same-output --ranks 4,6 --threads 2 --formats auto %{meshes} --require line=33,ranks=N %s
#include "../loops/fixture.h"

// A few rows have most of the entries.
static Csr hubs(int n) {
  Csr a = irregular(n, n, 7), with_hubs;
  with_hubs.rows = with_hubs.cols = n;
  for (int i = 0; i < n; ++i) {
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) with_hubs.add(a.col[j], a.val[j]);
    for (int j = 0; i == n / 2 && j < 40 * n; ++j) with_hubs.add(j % n, j % 3 - 1);
    with_hubs.end_row();
  }
  return with_hubs;
}

static void iterate(const Csr& a, int steps) {
  const int n = a.rows;
  Vec x = numbers(n, 1), y(n), weight(n, 2);
#pragma sparse hold
  for (int step = 0; step < steps; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * (x[a.col[j]] / weight[a.col[j]]);
      y[i] = bounded(sum);
    }
#pragma sparse forall distribute(cyclic(3), cyclic(5)) onto(3, 3) enumerate(tables)
    for (int i = n - 2; i >= 0; i -= 2)
      for (int j = a.row[i] + 1; j < a.row[i + 1]; ++j) x[i] += a.val[j] * y[a.col[j]];
    // It is no product, so each rank lays its own rows on the mesh.
#pragma sparse forall distribute(cyclic(2), *) onto(3, 1)
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) x[i] = bounded(x[i] + y[a.col[j]]);
#pragma sparse forall distribute(*, block) format(regu2d)
    for (int i = 0; i < n; ++i) {
      double least = kInf;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) least = std::min(least, a.val[j] + x[a.col[j]]);
      y[i] = least;
    }
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      x[i] = bounded(x[i] + y[i]);
      weight[i] = x[i] > 0 ? 2 : 4;
    }
  }
  digest("x", x);
}

int main() { iterate(hubs(2001), 32); }
