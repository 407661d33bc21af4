// Results that rows share: reductions, last values and scatters.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: %same-output %s
#include <complex>

#include "Inputs/problem.h"

#define FOR_ENTRIES(j, i) for (int j = p.row[i]; j < p.row[(i) + 1]; ++j)

struct Totals {
  double sum = 1;
  long count = 2;

  void add(const Vec& v) {
// CHECK: :[[@LINE+1]]:{{.*}} sum in 'sum'; sum in 'count'
#pragma sparse forall  // DENSE
    for (std::size_t i = 0; i < v.size(); ++i) {
      sum -= v[i];
      if (v[i] > 0) this->count++;
    }
  }
};

void many_kinds(Problem& p) {
  unsigned bits = 1, parity = 0;
  bool any = false, all = true;
  double sign = 2, least = kNaN;
  std::complex<double> turned(1, 2);
  long entries = 0;
// CHECK: :[[@LINE+2]]:{{.*}} sparse rows;
// CHECK: :[[@LINE+1]]:{{.*}} Runs on threads
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    const double e = p.x[i];
    bits |= 1u << i % 20;
    parity ^= static_cast<unsigned>(i * 7);
    any = any || e == 17;
    all &= e < 1000;
    sign *= e < 0 ? -1 : 1;
    least = std::fmin(least, e);
    turned += std::complex<double>(e, -e);
    FOR_ENTRIES(j, i)++ entries;
  }
  std::printf("%u %u %d %d %g %g %g %ld\n", bits, parity, any, all, sign, least, turned.imag(), entries);

  Totals totals;
  totals.add(p.x);
  std::printf("%g %ld\n", totals.sum, totals.count);
}

void through_pointer(const Vec& x, double* total) {
// CHECK: :[[@LINE+1]]:{{.*}} sum in 'total'
#pragma sparse forall  // DENSE, AS WRITTEN
  for (std::size_t i = 0; i < x.size(); ++i) *total += x[i];
// CHECK: :[[@LINE+1]]:{{.*}} maximum in 'total'
#pragma sparse forall  // DENSE, AS WRITTEN
  for (std::size_t i = 0; i < x.size(); ++i) total[1] = std::max(total[1], x[i]);
// CHECK: :[[@LINE+1]]:{{.*}} minimum in 'total'
#pragma sparse forall  // DENSE, AS WRITTEN
  for (std::size_t i = 0; i < x.size(); ++i) total[2] = x[i] < total[2] ? x[i] : total[2];
}

void aliased_total(Problem& p) {
  through_pointer(p.x, &p.y[0]);
  through_pointer(p.z, &p.z[3000]);
}

void maxima_with_nans(Problem& p) {
  Vec x = p.x;
  x[5000] = kNaN;
  x[10] = 1000;
  double ignoring = 0, resetting = 0;
// CHECK: :[[@LINE+1]]:{{.*}} maximum in 'ignoring'; maximum in 'resetting'
#pragma sparse forall  // DENSE
  for (int i = 0; i < p.n; ++i) {
    if (x[i] > ignoring) ignoring = x[i];
    resetting = std::max(x[i], resetting);
  }
  std::printf("%g %g\n", ignoring, resetting);
}

void order_matters(Problem& p) {
  double best = kInf, running = 0;
  int where = -1, truncated = 0;
// CHECK: :[[@LINE+1]]:{{.*}} runs as written
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i)
    if (p.x[i] < best) best = p.x[i], where = i;
// CHECK: :[[@LINE+1]]:{{.*}} runs as written: each row uses the 'truncated'
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) truncated += 0.25 * p.x[i];
// CHECK: :[[@LINE+1]]:{{.*}} runs as written: each row uses the 'running'
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) p.y[i] = running += p.x[i];
  std::printf("%g %d %d\n", best, where, truncated);
}

// The flag is set before the outer loop and read at its head, so the forall's last value matters.
void until_settled(Problem& p) {
  int changed, rounds = 0;
  changed = 1;
  while (changed) {
    changed = 0;
    ++rounds;
#pragma sparse forall  // DENSE
    for (int i = 0; i < p.n; ++i)
      if (p.y[i] > 0) p.y[i] -= 16, changed = 1;
  }
  unsigned long narrowed = 1UL << 40;
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i)
    narrowed = static_cast<std::uint16_t>(narrowed) + static_cast<unsigned long>(i);
  std::printf("%d %lu\n", rounds, narrowed);
}

void symmetric(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} sum scattered into 'p.y'
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    double s = 0;
    FOR_ENTRIES(j, i) {
      s += p.val[j] * p.x[p.col[j]];
      p.y[p.col[j]] += p.val[j] * p.x[i];
    }
    p.y[i] += s;
  }
}

void pushes(Problem& p) {
  std::vector<int> degree(p.n, 1);
// CHECK: :[[@LINE+1]]:{{.*}} minimum scattered into 'p.y'; sum scattered into 'degree'
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) {
      double& target = p.y[p.col[j]];
      target = std::min(target, p.x[i] + p.val[j]);
      ++degree[p.col[j]];
    }
  digest("degree", degree);
// CHECK: :[[@LINE+1]]:{{.*}} transposed product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    const double share = p.x[i] / 4;
    FOR_ENTRIES(j, i) p.z[p.col[j]] -= share;
  }
}

void chained_updates(Problem& p) {
#pragma sparse forall  // CONFLICT
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i)++(++p.y[p.col[j]]);
#pragma sparse forall  // CONFLICT
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.y[p.col[j]] = std::move(p.y[p.col[j]]) + p.val[j];
}

void pushed_paths(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} min-plus transposed product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) {
      const double reached = p.x[i] + p.val[j] + 0.125;
      if (reached < p.z[p.col[j]]) p.z[p.col[j]] = reached;
    }
}

void last_writer_wins(Problem& p) {
#pragma sparse forall  // CONFLICT
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i)(j % 2 ? p.y[p.col[j]] : p.z[p.col[j]]) += p.val[j];
#pragma sparse forall  // CONFLICT
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.y[p.col[j]] = i;
}

void column_sweep(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} ordered sweep
#pragma sparse forall  // ORDERED
  for (int i = 0; i < p.n; ++i) {
    p.y[i] = bounded(p.y[i]);
    FOR_ENTRIES(j, i) if (p.col[j] > i) p.y[p.col[j]] -= p.val[j] * p.y[i];
  }
}

int main() {
  RUN(many_kinds);
  RUN(aliased_total);
  RUN(maxima_with_nans);
  RUN(order_matters);
  RUN(until_settled);
  RUN(symmetric);
  RUN(pushes);
  RUN(chained_updates);
  RUN(pushed_paths);
  RUN(last_writer_wins);
  RUN(column_sweep);
}
