// The shapes of loops/ that the random nests lack, as C programs write them, with clang behind the driver too.
// RUN: %same-output --threads 1,3 --clang %s
#include "Inputs/nests.h"

#define ENTRIES for (j = d->row[i]; j < d->row[i + 1]; j++)

static void coordinates(Data* d) {
  int k;
#pragma sparse forall  // PACKED, CONFLICT?
  for (k = 0; k < d->row[d->n]; k++) d->z[d->edges[k].to] += d->val[k] * d->x[d->col[k] / 2];
}

static void ell(Data* d) {
  const int n = d->n, *restrict col = d->col;
#pragma sparse forall  // PACKED, CONFLICT?
  for (int i = 0; i < n; ++i) {
    double s = 0;
    for (int k = 0; k < 5; ++k) s += d->val[k * n + i] * d->x[col[k * n + i]];
    d->y[i] = bounded(s);
  }
}

static void faces(Data* d) {
#pragma sparse forall  // THREADED, CONFLICT?
  for (int f = 0; f < 3 * d->n; ++f) {
    const int owner = f / 3, neighbour = d->col[f];
    const double flux = d->val[f] * (d->x[neighbour] - d->x[owner]);
    d->z[owner] += flux, d->z[neighbour] -= flux;
  }
}

static void solves(Data* d) {
  int i, j;
  double* const x = d->z;
#pragma sparse forall  // ORDERED
  for (i = 0; i < d->n; i++) {
    x[i] = bounded(x[i]);
    ENTRIES if (d->col[j] > i) x[d->col[j]] -= d->val[j] * x[i];
  }
#pragma sparse forall  // LEVELS
  for (i = d->n - 1; i >= 0; i--) {
    ENTRIES if (d->col[j] > i) x[i] -= d->val[j] * x[d->col[j]];
    x[i] = bounded(x[i]);
  }
}

static void multiply(const Data* d, const double* x, double* y) {
  int i, j;
#pragma sparse forall  // PACKED, FUSED?, CONFLICT?
  for (i = 0; i < d->n; i++) {
    double s = 0;
    ENTRIES s += d->val[j] * x[d->col[j]];
    y[i] = bounded(s);
  }
}

static double dot(int n, const double* u, const double* v) {
  double s = 0;
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < n; i++) s += u[i] * v[i];
  return s;
}

static void product_then_dot(Data* d) {
  const int n = d->n;
  const double *x = d->x, *w = d->w;
  double* const z = d->z;
  multiply(d, x, z);
  const double total = dot(n, w, z);
  d->total = total;
}

int main(void) {
  run(1, coordinates), run(2, ell), run(3, faces), run(4, solves), run(5, product_then_dot);
}
