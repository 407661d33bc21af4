// What C has and C++ lacks or reads otherwise, in foralls and around them. No warning may come of the edits.
// DEFINE: %{warnings} = -Wall -Wextra -Wpedantic -Wnested-externs -Wcast-qual -Wmissing-prototypes -Werror
// RUN: %same-output --threads 1,3 --clang %s -- -O0 %{warnings}
#include <assert.h>
#include <complex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { kRows = 30000, kWidth = 5 };

typedef struct {
  int rows;
  int *restrict row, *restrict col;
  union {
    double *val;
    void *bytes;
  };
  unsigned is_square : 1;
} matrix;

struct pair {
  double first, second;
};

static double weights[kWidth] = {[1] = 2, [4] = -1};
static int calls;

// It moves with its variable, which a copy would not share.
static int next(void) {
  static int state;
  return state = (state * 21 + 7) % 1009;
}

static inline double term(const matrix *this, int new, const double *class) {
  return this->val[new] * class[this->col[new]];
}

static void multiply(const matrix *matrix, int n, const double x[static n], double y[restrict n]) {
  assert(++calls > 0);
#pragma sparse forall  // PACKED, FUSED?
  for (register int i = 0; i < n; ++i) {
    double template = 0;
    for (int j = matrix->row[i]; j < matrix->row[i + 1]; ++j) template += term(matrix, j, x);
    y[i] = template;
  }
}

static struct pair sums(register int n, const void *data) {
  const double *std = data;
  double INT_MAX = 0, and = 0;
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < n; ++i) {
    INT_MAX += std[i] * sizeof 'a';
    and += std[i] * _Generic(i < n, int : 1, default : 2);
  }
  return (struct pair){.second = and, .first = INT_MAX};
}

// The loop moves alone, with the length of the arrays' rows.
static int multiply_many(const matrix *a, int k, double x[][k], double (*y)[k]) {
  register int i;
  int j, c;
#pragma sparse forall  // THREADED or PACKED
  for (i = 0; i < a->rows; ++i)
    for (j = a->row[i]; j < a->row[i + 1]; ++j)
      for (c = 0; c < k; ++c) y[i][c] += a->val[j] * x[a->col[j]][c];
  return i;
}

static double complex rotate(const matrix *a, const double complex *x) {
  double complex total = 0;
#pragma sparse forall  // THREADED or PACKED
  for (int i = 0; i < a->rows; ++i) {
    double complex s = 0;
    for (int j = a->row[i]; j < a->row[i + 1]; ++j) s += a->val[j] * x[a->col[j]];
    total += conj(s) * I + creal(s);
  }
  return total;
}

// C++ lets no jump pass an initialisation.
static double clean_up(int n, const double *x) {
  double total = 0;
  if (n == 0) goto done;
  bool operator = n > 2;
  for (int round = 0; round < 3; ++round) {
#pragma sparse changed(x)
#pragma omp parallel for reduction(+ : total) if (operator && n > kWidth)
#pragma sparse forall  // DENSE
    for (int i = 0; i < n; ++i) total += x[i];
    if (total > 1e30) goto done;
  }
done:
  return total;
}

static double solve(const matrix *a) {
  const int n = a->rows;
  double x[n], y[n], total = 0;
  for (int i = 0; i < n; ++i) x[i] = next() % 7;
#pragma sparse hold(a->val)
  for (int step = 0; step < 4; ++step) {
    multiply(a, n, x, y);
    const struct pair both = sums(n, y);
    total += both.first - both.second;
    x[step] = step;
  }
  return total + clean_up(n, y);
}

int main(void) {
  matrix a = {.rows = kRows, .is_square = true};
  a.row = calloc(kRows + 1, sizeof *a.row);
  a.col = malloc(sizeof(int[kRows][kWidth]));
  a.bytes = malloc(sizeof(double[kRows][kWidth]));
  for (int i = 0; i < kRows; ++i) {
    a.row[i + 1] = a.row[i] + kWidth;
    for (int k = 0; k < kWidth; ++k) {
      a.col[a.row[i] + k] = (i + next()) % kRows;
      a.val[a.row[i] + k] = weights[k] + next() % 3;
    }
  }
  const double total = solve(&a);
  printf("%s: %.0f after %d calls, then %d\n", __func__, total, calls, next());

  static double x[kRows][3], y[kRows][3];
  static double complex z[kRows];
  for (int i = 0; i < kRows; ++i) x[i][i % 3] = i % 5, z[i] = i % 3 + I * (i % 4);
  const int rows = multiply_many(&a, 3, x, y);
  const double complex turned = rotate(&a, z);
  printf("%d %g %g %.0f %.0f\n", rows, y[5][1], y[kRows - 1][2], creal(turned), cimag(turned));
  free(a.row), free(a.col), free(a.bytes);
}
