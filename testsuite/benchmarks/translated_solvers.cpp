// The solvers as a textbook has them: one plain loop for each line of the algorithm.
#include <algorithm>
#include <cmath>

#include "testsuite/benchmarks/solvers.h"

namespace quartet::bench {

void solve_by_forall(const LinearSystem& system, Vector& x) {
  const Matrix& a = system.a;
  const int n = a.rows;
  Vector r = system.b, p = r, q(n);
  x.assign(n, 0);
  double rho = 0;
#pragma sparse forall
  for (int i = 0; i < n; ++i) rho += r[i] * r[i];

  for (int step = 0; step < system.steps && rho > 0; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * p[a.col[j]];
      q[i] = sum;
    }
    double curvature = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i) curvature += p[i] * q[i];

    const double alpha = rho / curvature;
#pragma sparse forall
    for (int i = 0; i < n; ++i) x[i] += alpha * p[i];
#pragma sparse forall
    for (int i = 0; i < n; ++i) r[i] -= alpha * q[i];
    double next_rho = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i) next_rho += r[i] * r[i];

    const double beta = next_rho / rho;
    rho = next_rho;
#pragma sparse forall
    for (int i = 0; i < n; ++i) p[i] = r[i] + beta * p[i];
  }
}

void solve_by_forall(const Web& web, Vector& x) {
  const Matrix& links = web.links;
  const Vector& degree = web.out_degree;
  const int n = links.rows;
  Vector share(n), next(n);
  x.assign(n, 1.0 / n);
  double change = 1;
  for (int step = 0; step < web.most_steps && change > kRankTolerance; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) share[i] = degree[i] > 0 ? x[i] / degree[i] : 0;
    double stranded = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      if (degree[i] == 0) stranded += x[i];

    const double base = (1 - kDamping + kDamping * stranded) / n;
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double incoming = 0;
      for (int j = links.row[i]; j < links.row[i + 1]; ++j) incoming += share[links.col[j]];
      next[i] = base + kDamping * incoming;
    }
    change = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i) change += std::abs(next[i] - x[i]);
    x.swap(next);
  }
}

void solve_by_forall(const Network& network, Vector& x) {
  const Matrix& edges = network.edges;
  const int n = edges.rows;
  Vector next(n);
  long improved = 0;
  for (int round = 0; round < network.rounds; ++round) {
    if (improved == 0) network.start(round, x);
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double best = x[i];
      for (int j = edges.row[i]; j < edges.row[i + 1]; ++j)
        best = std::min(best, edges.val[j] + x[edges.col[j]]);
      next[i] = best;
    }
    improved = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i) improved += next[i] < x[i];
    x.swap(next);
  }
}

}  // namespace quartet::bench
