#include "kernel.h"

void multiply(int n, const int* row, const int* col, const double* val, const double* x, double* y) {
#pragma sparse forall  // PACKED
  for (int i = 0; i < n; ++i) {
    double s = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) s += val[j] * x[col[j]];
    y[i] = s;
  }
}
