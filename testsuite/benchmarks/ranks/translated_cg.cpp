// Built once for threads and once with --mpi.
#include <quartet/matrix.h>

#include <cmath>

#include "testsuite/benchmarks/ranks/solve.h"

namespace {

double solve(const quartet::Matrix& a, int steps) {
  const int n = a.rows;
  quartet::Vector<double> x(n), r(n, 1), p(n, 1), q(n);
  double rho = n;
#pragma sparse hold
  for (int step = 0; step < steps; ++step) {
    double curvature = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * p[a.col[j]];
      q[i] = sum;
      curvature += p[i] * sum;
    }
    const double alpha = rho / curvature;
    double next_rho = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next_rho += r[i] * r[i];
    }
    const double beta = next_rho / rho;
    rho = next_rho;
#pragma sparse forall
    for (int i = 0; i < n; ++i) p[i] = r[i] + beta * p[i];
  }
  return std::sqrt(rho);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const quartet::Matrix a = quartet::load_matrix(argv[1]);
  quartet::bench::time_solve(argv, true, [&](int steps) { return solve(a, steps); });
}
