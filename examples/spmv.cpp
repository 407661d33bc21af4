// y = A x three ways: the plain loop, the loop under OpenMP, and the loop under Quartet's directive.
// Run it with QUARTET_REPORT=- to see which format was chosen, and why.
#include <omp.h>

#include <algorithm>
#include <limits>

#include "example.h"

namespace {

// As in an iterative solver, there are enough products to repay packing the matrix.
constexpr int kSteps = 300;
constexpr int kBaselineSteps = 30;

double median(Vector seconds) {
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

// Each of the next two returns the median time of one product.
double multiply_by_forall(const Matrix& a, const Vector& x, Vector& y) {
  Vector seconds(kSteps);
  for (int step = 0; step < kSteps; ++step) {
    const double start = omp_get_wtime();
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] = sum;
    }
    seconds[step] = omp_get_wtime() - start;
  }
  return median(seconds);
}

double multiply_plainly(const Matrix& a, const Vector& x, Vector& y, int threads) {
  Vector seconds(kBaselineSteps);
  for (double& elapsed : seconds) {
    const double start = omp_get_wtime();
#pragma omp parallel for num_threads(threads)
    for (int i = 0; i < a.rows; ++i) {
      double total = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) total += a.val[j] * x[a.col[j]];
      y[i] = total;
    }
    elapsed = omp_get_wtime() - start;
  }
  return median(seconds);
}

// Two orders of summation differ by at most the rounding errors of a row's terms.
bool agree(const Matrix& a, const Vector& x, const Vector& y, const Vector& wanted) {
  for (int i = 0; i < a.rows; ++i) {
    if (y[i] == wanted[i] || (std::isnan(y[i]) && std::isnan(wanted[i]))) continue;
    double magnitude = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) magnitude += std::abs(a.val[j] * x[a.col[j]]);
    const double bound = (a.row[i + 1] - a.row[i]) * std::numeric_limits<double>::epsilon() * magnitude;
    if (std::abs(y[i] - wanted[i]) <= bound) continue;
    std::printf("row %d is %.17g, but the plain loop gives %.17g\n", i, y[i], wanted[i]);
    return false;
  }
  return true;
}

bool spmv(const Matrix& a) {
  Vector x(a.columns), wanted(a.rows), y(a.rows, std::numeric_limits<double>::quiet_NaN());
  for (int c = 0; c < a.columns; ++c) x[c] = 2 + std::sin(c);

  const int threads = omp_get_max_threads();
  const double openmp = multiply_plainly(a, x, wanted, threads);
  const double plain = multiply_plainly(a, x, wanted, 1);
  const double start = omp_get_wtime();
  const double forall = multiply_by_forall(a, x, y);
  const double with_packing = (omp_get_wtime() - start) / kSteps;

  std::printf("plain loop %10.4f ms a product\n", plain * 1e3);
  std::printf("OpenMP     %10.4f ms on %d threads\n", openmp * 1e3, threads);
  std::printf("Quartet    %10.4f ms; %.4f ms with packing spread over %d products\n", forall * 1e3,
              with_packing * 1e3, kSteps);
  std::printf("speed-up   %.2fx over the plain loop, %.2fx over OpenMP\n", plain / forall, openmp / forall);
  return agree(a, x, y, wanted);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "rmat:18", spmv); }
