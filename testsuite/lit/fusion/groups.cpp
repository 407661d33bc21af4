// Which foralls are fused, as people write them. Each case prints what the plain program does.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=TEXT < %t.cpp
// RUN: %same-output --clang --self-check --formats auto,regu2d,dag %s -- -Wall -Wextra -Werror -Wno-unknown-pragmas
#include <cassert>

#include "../translator/Inputs/problem.h"

// clang-format off
void textbook(Problem& p) {
  const Csr& a = p.a;
  Vec &x = p.x, &y = p.y, &z = p.z;
  // TEXT: const quartet::Postponed q_postponed_{{[0-9]+}}([&] {
  // TEXT: q_loop.may_fuse();
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} fused with the loop at line [[@LINE+10]], if they have as many rows
#pragma sparse forall  // PACKED, FUSED
  for (int i = 0; i < p.n; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = s;
  }
  double xy = 0;
  const std::size_t size = x.size();
  // Another spelling of the same count.
#pragma sparse forall  // DENSE, FUSED
  for (std::size_t i = 0; i != size; i++) xy += x[i] * y[i];

  // CHECK-DAG: :[[@LINE+2]]:{{.*}} not fused with the loop at line [[@LINE-3]], because of line [[@LINE+1]]: it reads 'xy', which that loop writes
  const double alpha = bounded(xy);
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < p.n; ++i) z[i] += alpha * x[i];
#pragma sparse forall  // DENSE, FUSED
  for (double& e : y) e -= alpha;
  double norm = 0, most = 0;
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < p.n; ++i) norm += y[i] * y[i], most = std::max(most, z[i]);
  std::printf("%.2f %.2f\n", norm, most);
}

static void multiply(const Csr& a, const double* __restrict x, double* __restrict y) {
  const int *row = a.row.data(), *col = a.col.data();
  const double* val = a.val.data();
#pragma sparse forall  // PACKED, FUSED
  for (int i = 0; i < a.rows; ++i) {
    y[i] = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) y[i] += val[j] * x[col[j]];
  }
}

template <class V>
double dot(const V& x, const V& y) {
  assert(x.size() == y.size());
  double sum = 0;
#pragma sparse forall  // DENSE, FUSED
  for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * y[i];
  return sum;
}

void axpy(int n, double alpha, const double* x, double* y) {
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < n; ++i) y[i] += alpha * x[i];
}

double in_functions(Problem& p, double& previous) {
  multiply(p.a, p.x.data(), p.y.data());
  axpy(p.n, -1, p.z.data(), p.y.data());
  const double alpha = bounded(dot(p.x, p.y));
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not fused with the loop at line [[@LINE-1]], because of that loop: only a forall or an expression can wait
  axpy(p.n, alpha, p.x.data(), p.z.data());
  // CHECK-DAG: :[[@LINE-1]]:{{.*}} fused with the loop at line [[@LINE+1]],
  previous = dot(p.z, p.x);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not fused with the loop at line [[@LINE-1]], because it reads 'previous'
  if (dot(p.x, p.x) > previous) axpy(p.n, 1, p.x.data(), p.z.data());
  axpy(p.n, 2, p.x.data(), p.y.data());
  // CHECK-DAG: :[[@LINE-1]]:{{.*}} fused with the loop at line [[@LINE+1]],
  return dot(p.y, p.x);
}

void functions(Problem& p) {
  double previous = 0;
  const double result = in_functions(p, previous);
  std::printf("%.2f %.2f\n", result, previous);
}

void in_the_manner_of_c(Problem& p) {
  int i, j, n = p.n;
  double t, sum, *y = p.y.data(), *z = p.z.data();
  const double *x = p.x.data(), *val = p.val;
#pragma sparse forall  // PACKED, FUSED
  for (i = 0; i < n; i++) {
    t = 0;
    for (j = p.row[i]; j < p.row[i + 1]; j++) t += val[j] * x[p.col[j]];
    y[i] = t;
  }
  sum = 1;
#pragma sparse forall  // DENSE, FUSED
  for (i = 0; i < n; i++) {
    t = y[i] - x[i];
    z[i] = t;
    if (t < 0) continue;
    sum += t;
  }
  std::printf("%d %.2f %.2f\n", i, t, sum);
}

// Unlike the counter, these take their values from the first clause, which cannot run early.
void shared_by_headers(Problem& p) {
  int i = 0;
  double *next, last = 0;
#pragma sparse forall  // DENSE, ALONE
  for (i = 0, next = p.y.data(); i < p.n; ++i, ++next) *next += 1;
#pragma sparse forall  // DENSE, ALONE
  for (i = 0, next = p.z.data(); i < p.n; ++i, ++next) *next -= 2;
  std::printf("%d\n", i);
#pragma sparse forall  // DENSE, ALONE
  for (i = 0; i < p.n; ++i) last = p.x[i];
#pragma sparse forall  // DENSE, ALONE
  for (i = 0, last = 1; i < p.n; ++i)
    if (p.x[i] > 1e9) last = 2;
  std::printf("%.2f\n", last);
}

void under_openmp(Problem& p) {
  int i;
  double t, first = 0, second = 0;
#pragma sparse forall  // DENSE, FUSED
#pragma omp parallel for private(t) reduction(+ : first)
  for (int k = 0; k < p.n; k++) t = p.x[k] + 1, p.y[k] = t, first += t;
#pragma omp parallel for reduction(+ : second)
#pragma sparse forall  // DENSE, FUSED
  for (i = 0; i < p.n; i++) second += p.y[i] * p.z[i];
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not fused {{.*}} an OpenMP loop in it does not declare its counter
#pragma sparse forall  // DENSE, ALONE
  for (i = 0; i < p.n; i++) p.z[i] += 1;
  std::printf("%.2f %.2f\n", first, second);
}

struct Solver {
  Vec &x, &r;
  double alpha = 2, rho = 0;

  void update(Vec& v, double factor) const {
#pragma sparse forall  // DENSE, FUSED
    for (std::size_t i = 0; i < v.size(); ++i) v[i] += factor * x[i];
  }
  void step() {
    update(r, -alpha);
    rho = 0;
#pragma sparse forall  // DENSE, FUSED
    for (std::size_t i = 0; i < r.size(); ++i) rho += r[i] * x[i];
  }
};

void in_a_class(Problem& p) {
  Solver solver{p.x, p.y};
  solver.step();
  std::printf("%.2f\n", solver.rho);
}

// Only a run can tell that these must stay apart.
void apart_at_run_time(Problem& p) {
  double *x = p.x.data(), *y = p.y.data(), *z = p.z.data(), *also_x = p.x.data() + (p.n < 0);
  const int n = p.n - 1;
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < n; ++i) y[i] = x[i] + 1;
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < n; ++i) z[i] = y[i + 1];
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < n - 1; ++i) z[i] += 1;
#pragma sparse forall  // SERIAL, ALONE
  for (int i = 0; i < n - p.n; ++i) z[i] += 2;

#pragma sparse forall  // PACKED, ALONE
  for (int i = 0; i < p.n; ++i) {
    double s = 0;
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) s += p.val[j] * x[p.col[j]];
    y[i] = s;
  }
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < p.n; ++i) also_x[i] = bounded(y[i]);
}

void apart_by_analysis(Problem& p) {
  long count = 0;
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < p.n; ++i) count += p.x[i] > 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not fused {{.*}} because it reads 'count', which that loop writes
#pragma sparse forall  // SERIAL, ALONE
  for (long i = 0; i < count; ++i) p.z[i] = p.x[i];
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not fused {{.*}} because only a dense loop can join another's pass
#pragma sparse forall  // PACKED, ALONE
  for (int i = 0; i < p.n; ++i) {
    p.y[i] = 0;
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) p.y[i] += p.val[j] * p.z[p.col[j]];
  }
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not fused {{.*}} because a row of one writes 'p.z' where other rows of the other use it
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < p.n; ++i) p.z[i] = bounded(p.y[i]);
  std::printf("%g\n", p.z[count / 2]);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not fused {{.*}} because of line [[@LINE-1]]: it reads 'p.z', which that loop writes
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < p.n; ++i) p.y[i] += 1;
  p.y.swap(p.z);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not fused {{.*}} because of line [[@LINE-1]]: it writes 'p.y', which that loop reads
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < p.n; ++i) p.y[i] -= 2;
}

int main() {
  RUN(textbook);
  RUN(functions);
  RUN(in_the_manner_of_c);
  RUN(shared_by_headers);
  RUN(under_openmp);
  RUN(in_a_class);
  RUN(apart_at_run_time);
  RUN(apart_by_analysis);
}
