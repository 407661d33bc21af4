// The solvers as one would tune them by hand, with loops joined wherever they can be.
#include <algorithm>
#include <cmath>

#include "testsuite/benchmarks/solvers.h"

namespace quartet::bench {
namespace {

// Rows of a graph differ widely in length.
constexpr int kChunk = 4096;

}  // namespace

void solve_by_openmp(const LinearSystem& system, Vector& x) {
  const Matrix& a = system.a;
  const int n = a.rows;
  Vector r = system.b, p = r, q(n);
  x.assign(n, 0);
  double rho = 0;
  for (const double each : r) rho += each * each;
  for (int step = 0; step < system.steps && rho > 0; ++step) {
    double curvature = 0, next_rho = 0;
#pragma omp parallel for reduction(+ : curvature)
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * p[a.col[j]];
      q[i] = sum;
      curvature += p[i] * sum;
    }
    const double alpha = rho / curvature;
#pragma omp parallel for simd reduction(+ : next_rho)
    for (int i = 0; i < n; ++i) {
      r[i] -= alpha * q[i];
      next_rho += r[i] * r[i];
    }
    const double beta = next_rho / rho;
    rho = next_rho;
#pragma omp parallel for simd
    for (int i = 0; i < n; ++i) {
      x[i] += alpha * p[i];
      p[i] = r[i] + beta * p[i];
    }
  }
}

void solve_by_openmp(const Web& web, Vector& x) {
  const Matrix& links = web.links;
  const int n = links.rows;
  Vector share(n);
  x.assign(n, 1.0 / n);
  double change = 1;
  for (int step = 0; step < web.most_steps && change > kRankTolerance; ++step) {
    double stranded = 0;
#pragma omp parallel for simd reduction(+ : stranded)
    for (int i = 0; i < n; ++i) {
      share[i] = x[i] / std::max(web.out_degree[i], 1.0);
      stranded += x[i] * (web.out_degree[i] == 0);
    }
    const double base = (1 - kDamping + kDamping * stranded) / n;
    change = 0;
#pragma omp parallel for schedule(dynamic, kChunk) reduction(+ : change)
    for (int i = 0; i < n; ++i) {
      double incoming = 0;
      for (int j = links.row[i]; j < links.row[i + 1]; ++j) incoming += share[links.col[j]];
      const double rank = base + kDamping * incoming;
      change += std::abs(rank - x[i]);
      x[i] = rank;
    }
  }
}

void solve_by_openmp(const Network& network, Vector& x) {
  const Matrix& edges = network.edges;
  const int n = edges.rows;
  Vector next(n);
  long improved = 0;
  for (int round = 0; round < network.rounds; ++round) {
    if (improved == 0) network.start(round, x);
    improved = 0;
#pragma omp parallel for schedule(dynamic, kChunk) reduction(+ : improved)
    for (int i = 0; i < n; ++i) {
      double best = x[i];
      for (int j = edges.row[i]; j < edges.row[i + 1]; ++j)
        best = std::min(best, edges.val[j] + x[edges.col[j]]);
      next[i] = best;
      improved += best < x[i];
    }
    x.swap(next);
  }
}

}  // namespace quartet::bench
