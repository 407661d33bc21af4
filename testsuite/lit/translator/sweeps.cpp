// Ways of writing a sweep, each run by levels. Asking for a format makes a hold find them at once.
// RUN: %same-output --formats regu2d --self-check %s
// RUN: %quartet translate %s | FileCheck %s
// CHECK: s * q_strip.{{picked}}(q_index, val[a.row[i + 1] - 1]) + q_strip.picked(q_index,
// CHECK: const double d = q_strip.{{picked}}(q_index, *last[i]);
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

// Each row's last entry stands for its diagonal, by position and through a pointer. It is read from the copy.
void reads_diagonal(const Csr& a, const Vec& b, Vec& x) {
  static Vec val;
  static std::vector<const double*> starts, last;
  static std::vector<const int*> columns;
  val = a.val;
  columns.assign(a.rows, nullptr);
  starts.assign(a.rows, nullptr);
  last.assign(a.rows, val.data());
  for (int i = 0; i < a.rows; ++i) {
    columns[i] = a.col.data() + a.row[i];
    starts[i] = val.data() + a.row[i];
    if (a.row[i + 1] > a.row[i]) last[i] = &val[a.row[i + 1] - 1];
  }
  for (int it = 0; it < 2; ++it) {
#pragma sparse forall  // LEVELS
    for (int i = 0; i < a.rows; ++i) {
      double s = b[i];
      for (int j = a.row[i]; j < a.row[i + 1] - 1; ++j) s -= val[j] * x[a.col[j]];
      if (a.row[i + 1] > a.row[i]) s = s * val[a.row[i + 1] - 1] + val[a.row[i + 1] - 1];
      x[i] = cut(s);
    }
#pragma sparse forall  // LEVELS
    for (int i = a.rows - 1; i >= 0; --i) {
      const double d = *last[i];
      double s = b[i];
      for (int k = 0; k < a.row[i + 1] - a.row[i] - 1; ++k) s -= starts[i][k] * x[columns[i][k]];
      x[i] = cut(s * d);
    }
    // No entry loop reads this one.
    val[a.row[a.rows / 2] - 1] += 1;
  }
}

// These add up in the source itself. In the last two, some rows read what they have just written.
void adds_in_place(const Csr& a, const Vec& b, Vec& x) {
#pragma sparse forall  // LEVELS
  for (int i = 0; i < a.rows; ++i) {
    x[i] = b[i];
    ENTRIES if (a.col[j] < i) x[i] -= a.val[j] * x[a.col[j]];
    x[i] = cut(x[i]);
  }
#pragma sparse forall  // ORDERED
  for (int i = a.rows - 1; i >= 0; --i) {
    ENTRIES if (a.col[j] > i - 2 && j < a.row[i] + 5) x[i] += a.val[j] * x[a.col[j]];
    x[i] = cut(x[i]);
  }
#pragma sparse forall  // ORDERED
  for (int i = 0; i < a.rows; ++i) {
    double s = x[i] = b[i];
    ENTRIES if (a.col[j] < i || i == a.rows / 2) s += a.val[j] * x[a.col[j]];
    x[i] = cut(s);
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

// Sweeps that are no products run by levels on their own arrays.
void by_faces_and_columns(int width) {
  const int cells = width * width * width;
  std::vector<int> start = {0}, lower, upper;
  for (int i = 0; i < cells; ++i) {
    for (const int stride : {1, width, width * width}) {
      if (i / stride % width == width - 1) continue;
      lower.push_back(i);
      upper.push_back(i + stride);
    }
    start.push_back(static_cast<int>(upper.size()));
  }
  const Vec weight = numbers(start.back(), 5);
  Vec x = numbers(cells, 6);
#pragma sparse hold
  for (int it = 0; it < 2; ++it) {
#pragma sparse forall  // LEVELS
    for (std::size_t f = 0; f < upper.size(); ++f) x[upper[f]] = cut(x[upper[f]] - weight[f] * x[lower[f]]);
#pragma sparse forall  // LEVELS
    for (int i = 0; i < cells; ++i) {
      x[i] = cut(x[i]);
      for (int j = start[i]; j < start[i + 1]; ++j) x[upper[j]] -= weight[j] * x[i];
    }
  }
  digest("by_faces_and_columns", x);
}

int main() {
  by_faces_and_columns(50);
  for (const Csr& a : {stencil(200), irregular(30'011, 30'011, 9)}) {
    const Vec b = numbers(a.rows, 1);
    for (const auto sweep : {lower_then_upper, shifted, every_other_row, shortest_paths, picks_diagonal,
                             reads_diagonal, adds_in_place}) {
      Vec x = numbers(a.rows, 2);
#pragma sparse hold
      for (int it = 0; it < 3; ++it) sweep(a, b, x);
      digest("x", x);
    }
    other_types(a);
  }
}
