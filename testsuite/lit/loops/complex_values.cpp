// Complex values and vectors, with the matrix conjugated inside the loop.
// RUN: %same-output --clang %s
#include <complex>

#include "fixture.h"

using Complex = std::complex<double>;

int main() {
  const Csr a = irregular(4003, 4003, 67);
  const int n = a.rows;
  std::vector<Complex> val, x(n), y(n);
  for (std::size_t j = 0; j < a.val.size(); ++j) val.emplace_back(a.val[j], j % 5 - 2.0);
  Vec re = numbers(n, 1), im = numbers(n, 2);
  const Complex shift(0.5, -2);

#pragma sparse hold
  for (int it = 0; it < 4; ++it) {
    for (int i = 0; i < n; ++i) x[i] = {re[i], im[i]};

#pragma sparse forall  // PACKED
    for (int i = 0; i < n; ++i) {
      Complex sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += std::conj(val[j]) * x[a.col[j]];
      y[i] = sum - shift * x[i];
    }

    for (int i = 0; i < n; ++i) {
      re[i] = bounded(y[i].real());
      im[i] = bounded(y[i].imag());
    }
  }
  digest("re", re);
  digest("im", im);
}
