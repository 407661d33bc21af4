// What the loops of the C tests work on. As in loops/fixture.h, all arithmetic is exact.
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define kInf ((double)INFINITY)

enum { kMostRows = 8209, kMostEntries = 13 * kMostRows };

typedef struct {
  short tag;
  int to;
  float weight;
} Edge;

typedef struct {
  const int* c;
  const double* v;
} Cursor;

typedef struct {
  int n, loff, roff, stride;
  size_t listed;
  int *row, *col, *count, *list, *ones_row, *ones_col;
  size_t* wide_row;
  unsigned* unsigned_col;
  char* mask;
  Edge* edges;
  const int** col_of;
  const double** val_of;
  double *val, *pool, *w, alpha, total, *x, *y, *z;
} Data;

static inline double lesser(double a, double b) { return b < a ? b : a; }
static inline double greater(double a, double b) { return a < b ? b : a; }
static inline double half(double v) { return v > 8 ? v - 8 : v / 2; }
static inline double bounded(double v) { return isfinite(v) ? fmod(floor(v * 64), 251) : 7; }

static void digest(const char* name, const double* values, size_t count) {
  uint64_t hash = 0;
  for (size_t k = 0; k < count; ++k) {
    const double value = isnan(values[k]) ? 0.1 : values[k] + 0.0;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = ((hash ^ bits) * 0x9e3779b97f4a7c15u + 1) ^ hash >> 29;
  }
  printf("%s %016llx\n", name, (unsigned long long)hash);
}

#define ALLOCATE(array, count) array = calloc(count, sizeof *array)

// It has empty rows, unsorted and duplicate columns, and stored zeros.
static Data irregular(int n) {
  Data d = {.n = n, .listed = n / 2};
  ALLOCATE(d.row, n + 1), ALLOCATE(d.ones_row, n + 1), ALLOCATE(d.wide_row, n + 1), ALLOCATE(d.count, n);
  ALLOCATE(d.list, n), ALLOCATE(d.mask, n), ALLOCATE(d.col_of, n), ALLOCATE(d.val_of, n), ALLOCATE(d.w, n);
  ALLOCATE(d.col, kMostEntries), ALLOCATE(d.ones_col, kMostEntries), ALLOCATE(d.unsigned_col, kMostEntries);
  ALLOCATE(d.val, kMostEntries), ALLOCATE(d.edges, kMostEntries), ALLOCATE(d.pool, 5 * n + 9);
  for (int i = 0, j = 0; i < n; ++i) {
    d.col_of[i] = d.col + j, d.val_of[i] = d.val + j, d.count[i] = rand() % 13, d.w[i] = rand() % 101 - 50;
    for (; j < d.row[i] + d.count[i]; ++j) {
      d.unsigned_col[j] = d.col[j] = (rand() % 3 == 0 ? rand() : i + 2 * n + rand() % 21 - 10) % n;
      d.ones_col[j] = d.col[j] + 1, d.val[j] = (rand() % 17 - 8) / 4.0;
      d.edges[j] = (Edge){0, d.col[j], (float)d.val[j]};
    }
    d.wide_row[i + 1] = d.row[i + 1] = j;
  }
  for (int i = 0; i <= n; ++i) d.ones_row[i] = d.row[i] + 1;
  return d;
}

// All that may change between two runs. Unless `overlap` is 0, some arrays do, or the list repeats a row.
static void vary(Data* d, int overlap) {
  const int n = d->n, shifts[] = {n + 1, n + 1, 0, 2, -1, n - 1};
  d->loff = rand() % 2, d->roff = rand() % 2, d->stride = 1 + rand() % 2, d->alpha = rand() % 5 - 2,
  d->total = 0.5;
  for (int k = 0; k < n / 2; ++k) d->list[k] = overlap == 1 ? rand() % n : n - 1 - 2 * k;
  for (int i = 0; i < n; ++i) d->mask[i] = rand() % 4 > 0;
  for (int k = 0; k < 5 * n + 9; ++k) d->pool[k] = bounded(d->pool[k] + rand() % 3);
  if (rand() % 2) d->pool[n + rand() % n] = rand() % 2 ? kInf : NAN;
  d->x = d->pool + n + 3, d->y = d->x + shifts[overlap], d->z = overlap == 5 ? d->y : d->pool + 4 * n;
}

static void run(int id, void (*nest)(Data*)) {
  static const int overlaps[] = {0, 0, 0, 1, 2, 0, 3, 4, 5};
  srand(id);
  for (int n = kMostRows; n > 0; n -= kMostRows - 9) {
    Data d = irregular(n);
#pragma sparse hold
    for (int k = 0; k < 9; ++k) {
      vary(&d, overlaps[k]);
      nest(&d);
      printf("nest %d overlap %d total %g ", id, overlaps[k], d.total);
      digest("pool", d.pool, 5 * n + 9);
    }
  }
}
