// Matrices too large for the cache take other kernel variants, here through raw pointers that sometimes overlap.
// RUN: %same-output --formats auto --threads 1,3 %s
#include "../loops/fixture.h"

void subtract(const Csr& a, const double* x, double* y) {
#pragma sparse forall  // THREADED, CONFLICT
  for (int i = 0; i < a.rows; ++i) {
    double s = y[i];
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s -= a.val[j] * x[a.col[j]];
    y[i] = s;
  }
}

void relax(const Csr& a, const double* x, double* y) {
#pragma sparse forall  // THREADED, CONFLICT
  for (int i = 0; i < a.rows; ++i) {
    double best = 40;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) best = std::min(best, x[a.col[j]] + a.val[j]);
    y[i] = best;
  }
}

// The kernel stores these sums itself, and those of empty rows must be +0.
void multiply(const Csr& a, const Vec& x, Vec& y) {
#pragma sparse forall  // THREADED
  for (int i = 2; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = s;
  }
}

int main() {
  for (const Csr& a : {stencil(660), irregular(340'000, 340'000, 3)}) {
    Vec sums = numbers(a.rows, 2);
    multiply(a, numbers(a.rows, 3), sums);
    for (double& sum : sums) sum += std::copysign(1, sum);
    digest("sums", sums);
    for (const auto loop : {subtract, relax}) {
      // The output follows the source, and then meets its last or its first few elements.
      for (const auto& [x, y] : {std::pair(0, a.rows), std::pair(0, a.rows - 9), std::pair(a.rows - 9, 0)}) {
        Vec both = numbers(2 * a.rows, 1);
        both[a.rows / 2 + 1] = kNaN;
        loop(a, both.data() + x, both.data() + y);
        digest("both", both);
      }
    }
  }
}
