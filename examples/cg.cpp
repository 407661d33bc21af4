// Conjugate gradients, for A x = b with a symmetric positive definite A.
#include "example.h"

namespace {

constexpr double kTolerance = 1e-8;
constexpr int kMaxSteps = 10000;

bool conjugate_gradients(const Matrix& a) {
  require_square(a);
  const int n = a.rows;
  const Vector b(n, 1);
  Vector x(n, 0), r = b, p = b, q(n);
  double rho = n;  // r . r
  const double goal = kTolerance * kTolerance * rho;

  int step = 0;
  for (; step < kMaxSteps && rho > goal; ++step) {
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
  std::printf("%d steps\n", step);
  return solves(a, x, b, kTolerance);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "stencil27:60", conjugate_gradients); }
