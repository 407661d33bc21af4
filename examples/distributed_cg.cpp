// Conjugate gradients in which no rank holds the whole problem:
//
//   quartet-c++ --mpi -O3 distributed_cg.cpp -o cg && OMP_NUM_THREADS=1 mpirun ./cg [MATRIX]
//
// Only foralls touch the elements of the matrix and the vectors, so each rank keeps just its own rows.
// Without --mpi the same source runs on threads.
#include <quartet/matrix.h>
#include <quartet/vector.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

using Vector = quartet::Vector<double>;

constexpr double kTolerance = 1e-8;
constexpr int kMaxSteps = 10000;

// The Laplacian on a cubic grid. A rank is asked only for its own rows.
quartet::Matrix laplacian(int side) {
  const int points = side * side * side;
  return quartet::assemble_matrix(points, points, [&](int point, std::vector<quartet::RowEntry>& entries) {
    for (const int step : {side * side, side, 1})
      if (point / step % side > 0) entries.push_back({point - step, -1});
    entries.push_back({point, 6});
    for (const int step : {1, side, side * side})
      if (point / step % side < side - 1) entries.push_back({point + step, -1});
  });
}

Vector solve(const quartet::Matrix& a, const Vector& b) {
  const int n = a.rows;
  Vector x(n), r = b, p = b, q(n);
  double rho = 0;
#pragma sparse forall
  for (int i = 0; i < n; ++i) rho += r[i] * r[i];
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
  return x;
}

double relative_residual(const quartet::Matrix& a, const Vector& x, const Vector& b) {
  double residual_squares = 0, b_squares = 0;
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    double r = b[i];
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) r -= a.val[j] * x[a.col[j]];
    residual_squares += r * r;
    b_squares += b[i] * b[i];
  }
  return std::sqrt(residual_squares / b_squares);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const quartet::Matrix a = argc > 1 ? quartet::load_matrix(argv[1]) : laplacian(60);
    if (a.rows != a.columns || a.rows == 0) throw std::invalid_argument("this example needs a square matrix");
    std::printf("%d x %d, %d entries\n", a.rows, a.columns, a.entries());
    const Vector b(a.rows, 1);
    const double residual = relative_residual(a, solve(a, b), b);
    // A solver's running residual drifts a little from the true one.
    const bool is_right = residual <= 10 * kTolerance;
    std::printf("relative residual %.2e\n%s\n", residual, is_right ? "verified" : "FAILED");
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
