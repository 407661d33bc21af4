// A residual in which stored zeros meet Inf and give NaN, while NaNs in columns without entries do no harm.
// RUN: %same-output %s
#include "fixture.h"

static void residual(const Csr& a, const double* b, const double* x, double* r) {
  const int* row = a.row.data();
  const int* col = a.col.data();
  const double* val = a.val.data();

#pragma sparse forall  // PACKED
  for (int i = 0; i < a.rows; i++) {
    double t = b[i];
    for (int j = row[i]; j < row[i + 1]; j++) t -= val[j] * x[col[j]];
    r[i] = t;
  }
}

int main() {
  const Csr a = irregular(8009, 8009, 11);
  const Vec b = numbers(a.rows, 1);
  Vec x = numbers(a.cols, 2), r(a.rows, 99.0);
  for (int c = 5; c < a.cols; c += 41) x[c] = kInf;
  for (int c = 0; c < a.cols; c += 16) x[c] = kNaN;

#pragma sparse hold
  for (int it = 0; it < 4; ++it) {
    residual(a, b.data(), x.data(), r.data());
    stir(x, r);
  }
  digest("x", x);
  digest("r", r);
  std::printf("NaNs: %td\n", std::count_if(r.begin(), r.end(), [](double e) { return std::isnan(e); }));
}
