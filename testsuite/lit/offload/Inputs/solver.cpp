// solver STEPS [edit]: conjugate gradients for a fixed number of steps. With `edit`, a second solve follows a
// change to one value.
#include <quartet/matrix.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

static void solve(const quartet::Matrix& a, int steps) {
  const int n = a.rows;
  std::vector<double> x(n, 0), r(n, 1), p(n, 1), q(n);
  double rho = n;
  for (int step = 0; step < steps; ++step) {
    double curvature = 0, next_rho = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * p[a.col[j]];
      q[i] = sum;
      curvature += p[i] * sum;
    }
    const double alpha = rho / curvature;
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
  std::printf("%.6e %a\n", x[n / 2], rho);
}

int main(int argc, char** argv) {
  quartet::Matrix a = quartet::load_matrix("stencil7:24,variable");
#pragma sparse hold target(device)
  {
    solve(a, std::atoi(argv[1]));
    if (argc > 2) a.val[a.row[a.rows / 2]] *= 0.5;
    solve(a, std::atoi(argv[1]));
  }
}
