// Ways of writing a sweep, each run by levels from a copy. Asking for a format makes a hold find them at once.
// RUN: %same-output --formats regu2d --self-check %s
#include <complex>

#include "../loops/fixture.h"

#define ENTRIES for (int j = a.row[i]; j < a.row[i + 1]; ++j)

// Each new value is cut to a small integer, so that it stays exact however long the chain of rows is.
template <class T>
T cut(T value) {
  return static_cast<T>(static_cast<long>(value * 4) % 251);
}

void lower_then_upper(const Csr& a, const Vec& b, Vec& x) {
#pragma sparse forall  // LEVELS
  for (int i = 0; i < a.rows; ++i) {
    double s = b[i];
    ENTRIES if (a.col[j] < i) s -= a.val[j] * x[a.col[j]];
    x[i] = cut(s);
  }
#pragma sparse forall  // LEVELS
  for (int i = a.rows - 1; i >= 0; --i) {
    double s = 0;
    ENTRIES s += a.val[j] * x[a.col[j]];
    x[i] = cut(x[i] - s);
  }
}

// The rows write through a pointer into the middle of the source, and some write nothing.
void shifted(const Csr& a, const Vec& b, Vec& x) {
  double* const all = x.data();
#pragma sparse forall  // LEVELS
  for (int i = 0; i < a.rows - 5; ++i) {
    double s = 0;
    ENTRIES s += all[a.col[j]];
    if (b[i] > -40) all[i + 5] = cut(s);
  }
}

void every_other_row(const Csr& a, const Vec& b, Vec& x) {
#pragma sparse forall  // LEVELS
  for (int i = 1; i < a.rows; i += 2) {
    double s = b[i];
    ENTRIES s += a.val[j] * x[a.col[j]];
    x[i] = cut(s);
  }
}

void shortest_paths(const Csr& a, const Vec& /*b*/, Vec& x) {
  x[a.rows / 2 + 1] = kNaN;
#pragma sparse forall  // LEVELS
  for (int i = 0; i < a.rows; ++i) {
    double best = x[i];
    ENTRIES best = std::min(best, x[a.col[j]] + a.val[j]);
    x[i] = best;
  }
}

// Irregular rows have no diagonal, or several.
void picks_diagonal(const Csr& a, const Vec& b, Vec& x) {
#pragma sparse forall  // LEVELS
  for (int i = 0; i < a.rows; ++i) {
    double s = b[i], d = 3;
    ENTRIES if (a.col[j] == i) d = a.val[j];
    else s -= a.val[j] * x[a.col[j]];
    x[i] = cut(s * d);
  }
  double d;
#pragma sparse forall  // LEVELS
  for (int i = a.rows - 1; i >= 0; --i) {
    double s = 0;
    d = b[i];
    ENTRIES {
      s += a.val[j] * x[a.col[j]];
      if (a.col[j] > i) continue;
      d = 2 * a.val[j];
    }
    x[i] = cut(s + d);
  }
}

void other_types(const Csr& a) {
  const std::vector<float> val(a.val.begin(), a.val.end());
  std::vector<float> x = numbers<float>(a.rows, 4);
  std::vector<std::complex<double>> z(x.begin(), x.end()), turned;
  for (const double value : a.val) turned.emplace_back(value, 1);
#pragma sparse hold
  for (int it = 0; it < 2; ++it) {
#pragma sparse forall  // LEVELS
    for (int i = 0; i < a.rows; ++i) {
      float s = 1;
      ENTRIES s -= val[j] * x[a.col[j]];
      x[i] = cut(s);
    }
#pragma sparse forall  // LEVELS
    for (int i = 0; i < a.rows; ++i) {
      std::complex<double> s = x[i];
      ENTRIES s += turned[j] * z[a.col[j]];
      z[i] = {cut(s.real()), cut(s.imag())};
    }
  }
  for (int i = 0; i < a.rows; ++i) x[i] += static_cast<float>(z[i].real() + 2 * z[i].imag());
  digest("other_types", x);
}

int main() {
  for (const Csr& a : {stencil(200), irregular(30'011, 30'011, 9)}) {
    const Vec b = numbers(a.rows, 1);
    for (const auto sweep : {lower_then_upper, shifted, every_other_row, shortest_paths, picks_diagonal}) {
      Vec x = numbers(a.rows, 2);
#pragma sparse hold
      for (int it = 0; it < 3; ++it) sweep(a, b, x);
      digest("x", x);
    }
    other_types(a);
  }
}
