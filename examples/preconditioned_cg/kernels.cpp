#include "kernels.h"

namespace {

// Makes row i of A z = r hold, with the newest values of the other unknowns.
void relax(const Matrix& a, const Vector& r, Vector& z, int i) {
  double rest = r[i];
  double diagonal = 0;
  for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
    if (a.col[j] == i)
      diagonal += a.val[j];
    else
      rest -= a.val[j] * z[a.col[j]];
  }
  z[i] = rest / diagonal;
}

}  // namespace

void multiply(const Matrix& a, const Vector& x, Vector& y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    y[i] = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
  }
}

// Each row reads what earlier rows wrote. Quartet sees this, and keeps that order.
void symmetric_gauss_seidel(const Matrix& a, const Vector& r, Vector& z) {
  z.assign(a.rows, 0);
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) relax(a, r, z, i);
#pragma sparse forall
  for (int i = a.rows - 1; i >= 0; --i) relax(a, r, z, i);
}
