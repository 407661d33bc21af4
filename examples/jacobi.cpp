// Jacobi's iteration, for A x = b with a diagonally dominant A.
#include "example.h"

namespace {

constexpr double kTolerance = 1e-6;
constexpr int kMaxSteps = 100000;

Vector diagonal_of(const Matrix& a) {
  Vector diagonal(a.rows, 0);
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      if (a.col[j] == i) diagonal[i] += a.val[j];
  return diagonal;
}

bool jacobi(const Matrix& a) {
  require_square(a);
  const int n = a.rows;
  const Vector b(n, 1), diagonal = diagonal_of(a);
  Vector x(n, 0), next(n);
  double residual_squares = n;
  const double goal = kTolerance * kTolerance * residual_squares;

  int step = 0;
  for (; step < kMaxSteps && residual_squares > goal; ++step) {
    residual_squares = 0;
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j)
        if (a.col[j] != i) sum += a.val[j] * x[a.col[j]];
      next[i] = (b[i] - sum) / diagonal[i];
      const double residual = diagonal[i] * (next[i] - x[i]);
      residual_squares += residual * residual;
    }
    x.swap(next);
  }
  std::printf("%d steps\n", step);
  return solves(a, x, b, kTolerance);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "stencil27:30", jacobi); }
