// Conjugate gradients with its loops joined by hand, for the benchmarks of ranks and of the device.
#pragma once

#include <quartet/matrix.h>

namespace quartet::bench {

// Starts from x, its residual r, the direction p and `rho`, which is r . r. Returns the last `rho`.
inline double take_cg_steps(const Matrix& a, int steps, double rho, Vector<double>& x, Vector<double>& r,
                            Vector<double>& p, Vector<double>& q) {
  const int n = a.rows;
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
  return rho;
}

}  // namespace quartet::bench
