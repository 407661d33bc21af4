// Reductions, last values, other semirings and scatters give the original's bits, with NaNs and signed zeros too.
// RUN: %on-device
#include <algorithm>
#include <complex>

#include "Inputs/sealed.h"

// More rows than the x86-64 device has lanes, so that the tree has three levels and each warp several turns.
constexpr int kLength = 20011, kRows = 4000;

void reduce(const Vec& x) {
  double sum = 0.5, least = 100, latest = -100;
  unsigned parity = 1;
  int last_large = -1;
  bool all = true;
#pragma sparse forall
  for (int i = 0; i < kLength; ++i) {
    sum += std::isnan(x[i]) ? 0 : x[i];
    least = std::min(least, x[i]);
    latest = std::max(x[i], latest);
    parity ^= 3U * i;
    if (x[i] > 7.5) last_large = i;
    all = all && x[i] != 8;
  }
  std::printf("%g %g %g %u %d %d\n", sum, least, latest, parity, last_large, all);
}

void products(const Csr& a, const Vec& x, Vec& y, Vec& z) {
  using Complex = std::complex<double>;
  auto& waves = sealed(Array<Complex>(x.begin(), x.end()));
  Complex total = 0;
#pragma sparse hold
  for (int step = 0; step < 2; ++step) {
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] = std::min(y[i], a.val[j] + x[a.col[j]]);
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) {
      Complex sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += Complex(a.val[j], 1) * waves[a.col[j]];
      total += sum;
    }
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) z[a.col[j]] -= a.val[j] * y[i];
  }
  digest("min-plus", y);
  digest("scatter", z);
  std::printf("%.4f %.4f\n", total.real(), total.imag());
}

void scatter_maximum(const Csr& a, const Vec& x, Vec& z) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) z[a.col[j]] = std::max(z[a.col[j]], a.val[j] * x[i]);
  digest("max-times", z);
}

int main() {
  Vec& x = numbers(kLength);
  reduce(x);
  x[9000] = x[kLength - 3] = NAN;
  reduce(x);
  for (const double zero : {0.0, -0.0}) {
    std::fill(x.begin(), x.end(), zero);
    x.front() = x.back() = -zero;
    reduce(x);
  }
  const Csr& a = mixed_matrix(kRows);
  Vec &y = numbers(kRows), &z = numbers(kRows);
  products(a, numbers(kRows), y, z);
  scatter_maximum(a, numbers(kRows), sealed(Vec(kRows, 1)));
}
