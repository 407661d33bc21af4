// The product with a matrix's off-diagonal entries, alone and then inside Jacobi's iteration. Build it with
// --offload and run it with QUARTET_REPORT=- to see what transfers cost each: the lone product sends the
// whole matrix, and the iteration sends it once for all its steps.
#include <limits>

#include "example.h"

namespace {

constexpr int kSteps = 100;

// y = y + (A - D) x
void add_product(const Matrix& a, const Vector& x, Vector& y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      if (a.col[j] != i) y[i] += a.val[j] * x[a.col[j]];
}

// Jacobi's iteration for (A - D + S) x = b, where S is `diagonal`.
Vector jacobi(const Matrix& a, const Vector& diagonal, const Vector& b) {
  Vector x(a.rows, 0), next(a.rows);
  for (int step = 0; step < kSteps; ++step) {
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j)
        if (a.col[j] != i) sum += a.val[j] * x[a.col[j]];
      next[i] = (b[i] - sum) / diagonal[i];
    }
    x.swap(next);
  }
  return x;
}

// Makes a right side from a known solution, and finds that again. Twice the row's weight on the diagonal
// halves the error in each step, whatever the matrix.
bool solve_for_known_solution(const Matrix& a) {
  require_square(a);
  Vector wanted(a.rows), diagonal(a.rows, std::numeric_limits<float>::min()), b(a.rows);
  for (int i = 0; i < a.rows; ++i) {
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) diagonal[i] += 2 * std::abs(a.val[j]);
    wanted[i] = 2 + std::sin(i);
    b[i] = diagonal[i] * wanted[i];
  }
  add_product(a, wanted, b);
  const Vector x = jacobi(a, diagonal, b);

  constexpr double kTolerance = 1e-9;
  int wrong = 0;
  for (int i = 0; i < a.rows; ++i) {
    long double residual = b[i] - static_cast<long double>(diagonal[i]) * x[i];
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      if (a.col[j] != i) residual -= static_cast<long double>(a.val[j]) * x[a.col[j]];
    if (!(std::abs(x[i] - wanted[i]) <= kTolerance && std::abs(residual) <= kTolerance * diagonal[i]))
      ++wrong;
  }
  std::printf("%d steps, %d wrong elements\n", kSteps, wrong);
  return wrong == 0;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "stencil7:60", solve_for_known_solution); }
