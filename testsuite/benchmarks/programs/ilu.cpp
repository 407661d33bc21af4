#include "ilu.h"

namespace programs {

void Ilu::factorise(const Csr& a) {
  lu_.val = a.val;
  for (int i = 0; i < a.rows(); ++i)
    for (int j = a.row[i]; j < diagonal_[i]; ++j) {
      const int pivot = a.col[j];
      const double factor = lu_.val[j] /= lu_.val[diagonal_[pivot]];
      for (int k = diagonal_[pivot] + 1, own = j; k < a.row[pivot + 1]; ++k) {
        while (own + 1 < a.row[i + 1] && a.col[own] < a.col[k]) ++own;
        if (a.col[own] == a.col[k]) lu_.val[own] -= factor * lu_.val[k];
      }
    }
}

void Ilu::solve(const Vector& b, Vector& x) const {
#pragma sparse forall
  for (int i = 0; i < lu_.rows(); ++i) {
    double sum = b[i];
    for (int j = lu_.row[i]; j < diagonal_[i]; ++j) sum -= lu_.val[j] * x[lu_.col[j]];
    x[i] = sum;
  }
#pragma sparse forall
  for (int i = lu_.rows() - 1; i >= 0; --i) {
    double sum = x[i];
    for (int j = diagonal_[i] + 1; j < lu_.row[i + 1]; ++j) sum -= lu_.val[j] * x[lu_.col[j]];
    x[i] = sum / lu_.val[diagonal_[i]];
  }
}

}  // namespace programs
