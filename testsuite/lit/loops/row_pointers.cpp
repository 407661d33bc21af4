// Each row is its own allocation, reached through a pointer and a count of type char; empty rows are null.
// RUN: %same-output %s
#include "fixture.h"

struct RowMatrix {
  int n;
  char* length;
  int** columns;
  double** values;
};

static void apply(const RowMatrix& m, const double* const x, double* const y) {
#pragma sparse forall  // PACKED
  for (int i = 0; i < m.n; i++) {
    const double* const v = m.values[i];
    const int* const c = m.columns[i];
    const int len = m.length[i];
    double sum = 0.0;
    for (int k = 0; k < len; k++) sum += v[k] * x[c[k]];
    y[i] = sum;
  }
}

int main() {
  const Csr a = irregular(5003, 5400, 37);
  const int n = a.rows;
  RowMatrix m{n, new char[n], new int*[n](), new double*[n]()};
  for (int i = n - 1; i >= 0; --i) {
    const int len = std::min(a.row[i + 1] - a.row[i], 127);
    m.length[i] = static_cast<char>(len);
    if (len == 0) continue;
    m.columns[i] = new int[len];
    m.values[i] = new double[len];
    std::copy_n(&a.col[a.row[i]], len, m.columns[i]);
    std::copy_n(&a.val[a.row[i]], len, m.values[i]);
  }

  Vec x = numbers(a.cols, 1), y(n, 99.0);
#pragma sparse hold
  for (int it = 0; it < 5; ++it) {
    apply(m, x.data(), y.data());
    stir(x, y);
  }
  digest("x", x);
  digest("y", y);

  for (int i = 0; i < n; ++i) {
    delete[] m.columns[i];
    delete[] m.values[i];
  }
  delete[] m.length;
  delete[] m.columns;
  delete[] m.values;
}
