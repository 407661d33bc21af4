// With no hold, the matrix is edited through an alias, and freed and built again.
// RUN: %same-output %s
#include <memory>

#include "fixture.h"

static void multiply(const Csr& a, const Vec& x, Vec& y) {
#pragma sparse forall  // PACKED
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = s;
  }
}

int main() {
  auto a = std::make_unique<Csr>(stencil(64));
  const Vec x = numbers(a->cols, 1);
  Vec y(a->rows);

  std::vector<double*> diagonal;
  for (int i = 0; i < a->rows; ++i)
    for (int j = a->row[i]; j < a->row[i + 1]; ++j)
      if (a->col[j] == i) diagonal.push_back(&a->val[j]);

  // Neither of these loops leaves the matrix alone, so neither may be given a hold.
  for (int it = 0; it < 4; ++it) {
    multiply(*a, x, y);
    digest("edited", y);
    *diagonal[1000 * it + 7] *= 16;
  }

  for (int it = 0; it < 4; ++it) {
    a.reset();  // the next one has the same sizes, and very likely the same addresses
    a = std::make_unique<Csr>(stencil(64));
    a->col[5000 + it] = 4000;
    multiply(*a, x, y);
    digest("rebuilt", y);
  }
}
