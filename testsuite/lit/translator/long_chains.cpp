// Chains of 128 steps, each of which uses the one before twice. Anything that follows every route through one
// never ends.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: test $(wc -c < %t.cpp) -lt 400000
// RUN: %same-output --formats regu2d --threads 3 %s -- -O0
#include "Inputs/problem.h"

#define TIMES_4(STEP, k) STEP(4 * (k)) STEP(4 * (k) + 1) STEP(4 * (k) + 2) STEP(4 * (k) + 3)
#define TIMES_16(STEP, k) \
  TIMES_4(STEP, 4 * (k)) TIMES_4(STEP, 4 * (k) + 1) TIMES_4(STEP, 4 * (k) + 2) TIMES_4(STEP, 4 * (k) + 3)
#define TIMES_64(STEP, k) \
  TIMES_16(STEP, 4 * (k)) TIMES_16(STEP, 4 * (k) + 1) TIMES_16(STEP, 4 * (k) + 2) TIMES_16(STEP, 4 * (k) + 3)
#define CHAIN(STEP) TIMES_64(STEP, 0) TIMES_64(STEP, 1)

#define GUARDED_SUM(k) \
  if (i + (k) < n) total += x[i + (k)];
#define GUARDED_ASSIGNMENT(k)   \
  if (i > (k)) {                \
    if (x[i] > (k)) last = (k); \
  }

void guarded_updates(Problem& p) {
  const int n = p.n;
  const double* x = p.x.data();
  double total = 0, last = -1;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} sum in 'total'; 'last' keeps its last value
#pragma sparse forall  // DENSE
  for (int i = 0; i < n; ++i) {
    CHAIN(GUARDED_SUM)
    CHAIN(GUARDED_ASSIGNMENT)
  }
  std::printf("%g %g\n", total, last);
}

#define SQUARE(k) t = t * t;
#define MIX(k) t = t * t + (k);

void index_and_guard(Problem& p) {
  double* const y = p.y.data();
// CHECK-DAG: :[[@LINE+1]]:{{.*}} sparse rows
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    unsigned long t = p.row[i];
    CHAIN(MIX)
    if (t % 3 != 0) y[i] = p.val[t % 1000];
  }
}

void value(Problem& p) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    double s = 0;
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) {
      double t = p.val[j] > 0;
      CHAIN(SQUARE)
      s += t * p.x[p.col[j]];
    }
    p.y[i] = s;
  }
}

#define SHORTEN(k) \
  if (i % 200 == (k) && end > p.row[i]) --end;

void bound(Problem& p) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    int end = p.row[i + 1];
    CHAIN(SHORTEN)
    double s = 0;
    for (int j = p.row[i]; j < end; ++j) s += p.val[j] * p.x[p.col[j]];
    p.y[i] = s;
  }
}

#define ADVANCE(k) \
  if (i % ((k) + 2) == 0) ++at;

void pointer(Problem& p) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} Runs on threads
#pragma sparse forall  // DENSE
  for (int i = 0; i < p.n; ++i) {
    const double* at = p.val;
    CHAIN(ADVANCE)
    p.y[i] = *at;
  }
}

struct Tree {
  const Tree *left, *right;
  double value;
};

#define DESCEND(k) node = (i + (k)) % 3 ? node->left : node->right;

void tree(Problem& p) {
  const Tree nodes[] = {{nodes, nodes + 1, 1}, {nodes, nodes + 1, 2}};
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs as written: a pointer may lead to too many objects
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) {
    const Tree* node = nodes;
    CHAIN(DESCEND)
    p.y[i] = node->value;
  }
}

int main() {
  RUN(guarded_updates);
  RUN(index_and_guard);
  RUN(value);
  RUN(bound);
  RUN(pointer);
  RUN(tree);
}
