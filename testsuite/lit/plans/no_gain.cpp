// A loop that gains nothing is not inspected, and a small one is not even described.
// RUN: %same-output --formats auto --threads 1,2 --program %t %s
// RUN: env OMP_NUM_THREADS=2 QUARTET_REPORT=%t.report %t && FileCheck %s --input-file %t.report
// RUN: env OMP_NUM_THREADS=1 QUARTET_REPORT=%t.report %t && FileCheck %s --check-prefix ALONE --input-file %t.report
// With no report, a thousand small loops call the library once.
// RUN: %qcxx -O2 -DCOUNT_CALLS -Wl,--wrap=quartet_begin %s -o %t.counted && %t.counted | grep -x "1 begun"
#include "../loops/fixture.h"

void multiply(const Csr& a, const Vec& x, Vec& y) {
// CHECK: "line":[[@LINE+1]],"runs":1000,{{.*}}"rows":24,"entries":{{[1-9].*}}too small to gain, so your own loop runs
#pragma sparse forall  // PACKED
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
}

void solve(const Csr& a, const Vec& b, Vec& x) {
// CHECK: "line":[[@LINE+1]],"runs":30,{{.*}}"tracking":"none",{{.*}}"pack_seconds":0.0,"decide_seconds"
#pragma sparse forall  // CONFLICT
  for (int i = 0; i < a.rows; ++i) {
    double s = b[i];
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.col[j] < i ? x[a.col[j]] : 0;
    x[i] = std::fmod(s, 7);
  }
}

void by_row_pointers(int n, const int* length, const int* const* columns, const double* x, double* y) {
// CHECK: "line":[[@LINE+1]],"runs":10,"packed_runs":0,{{.*}}"tracking":"none","threads":2
#pragma sparse forall  // THREADED
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    double s = 0;
    for (int k = 0; k < length[i]; ++k) s += x[columns[i][k]];
    y[i] = s;
  }
}

// Neither need the sum be tested against a vector that the directive's own threads would race on.
double by_pointer_bounds(int n, const int* const* bounds, const double* x) {
  double total = 0;
// ALONE: "line":[[@LINE+2]],"runs":10,"packed_runs":0,{{.*}}"tracking":"none","threads":1
// CHECK: "line":[[@LINE+1]],"runs":10,"packed_runs":0,{{.*}}"tracking":"none","threads":2
#pragma sparse forall  // THREADED
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < n; ++i) {
    double s = 0;
    for (const int* column = bounds[i]; column != bounds[i + 1]; ++column) s += x[*column];
    total += s;
  }
  return total;
}

void prolong(int n, const int* fine, const double* coarse, double* x) {
#pragma sparse forall  // CONFLICT
#pragma omp parallel for
  for (int i = 0; i < n; ++i) x[fine[i]] += coarse[i];
}

// As in a factorisation, whose solves each have rows of their own. The same loop still gains on a large matrix.
void solve_from(int first, int end, const Csr& a, const Vec& x, Vec& y) {
// CHECK: "line":[[@LINE+2]],"runs":{{[0-9][0-9][0-9]}},{{.*}}"format":"original"{{.*}}its rows keep changing
// CHECK: "line":[[@LINE+1]],"runs":1,{{.*}}"threads":2
#pragma sparse forall  // THREADED, CONFLICT
  for (int i = first; i < end; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += x[a.col[j]];
    y[i] = std::fmod(s, 7);
  }
}

#ifdef COUNT_CALLS
#include <quartet/description.h>
int begun = 0;
extern "C" void __real_quartet_begin(QuartetRun*, QuartetSite*, const QuartetRows*);
extern "C" void __wrap_quartet_begin(QuartetRun* run, QuartetSite* site, const QuartetRows* rows) {
  ++begun;
  __real_quartet_begin(run, site, rows);
}
#endif

int main() {
  const Csr small = irregular(24, 24, 5), a = stencil(150);
  const Vec b = numbers(a.rows, 1);
  Vec x(a.rows), y(a.rows);
  for (int step = 0; step < 1000; ++step) multiply(small, b, y);
#ifdef COUNT_CALLS
  std::printf("%d begun\n", begun);
#endif
  digest("small", y);

#pragma sparse hold
  for (int step = 0; step < 30; ++step) solve(a, b, x);

  std::vector<int> length;
  std::vector<const int*> columns;
  for (int i = 0; i < a.rows; ++i)
    length.push_back(a.row[i + 1] - a.row[i]), columns.push_back(&a.col[a.row[i]]);
#pragma sparse hold
  for (int step = 0; step < 10; ++step)
    by_row_pointers(a.rows, length.data(), columns.data(), x.data(), y.data());
  digest("solved", y);
  columns.push_back(a.col.data() + a.col.size());
#pragma sparse hold
  for (int step = 0; step < 10; ++step) y[step] = by_pointer_bounds(a.rows, columns.data(), x.data());
  digest("summed", y);

  std::vector<int> fine(a.rows);
  for (int i = 0; i < a.rows; ++i) fine[i] = i * 7 % a.rows * 8;
  Vec wide(8 * a.rows);
  prolong(a.rows, fine.data(), b.data(), wide.data());
  digest("prolonged", wide);

  for (int first = 0; first < 300; ++first) solve_from(first, first + 2000, a, x, x);
  const Csr large = stencil(600);
  Vec sums(large.rows);
  solve_from(0, large.rows, large, numbers(large.rows, 3), sums);
  digest("changing rows", x);
  digest("large", sums);

// CHECK: "packed_runs":1,{{.*}}"format":"dag"
#pragma sparse hold format(dag)
  multiply(small, b, y);
  digest("asked", y);
}
