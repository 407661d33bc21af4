// Matrices with no rows (and null arrays), no entries, or a single entry, beside an ordinary one.
// RUN: %same-output --sanitize %s
#include "fixture.h"

static double multiply(int n, const int* row, const int* col, const double* val, const double* x, double* y) {
  double total = 0.5;
#pragma sparse forall  // PACKED
  for (int i = 0; i < n; ++i) {
    double s = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) s += val[j] * x[col[j]];
    y[i] = s;
    total += s;
  }
  return total;
}

static void run_all(const Csr& full, const std::vector<int>& no_entries, const std::vector<int>& one_entry) {
  static const int column = 2;
  static const double value = 1.5;
  const Vec x = numbers(full.cols, 1);

  std::printf("%.2f\n", multiply(0, nullptr, nullptr, nullptr, nullptr, nullptr));

  Vec y(full.rows, 99.0);
  std::printf("%.2f\n", multiply(2000, no_entries.data(), nullptr, nullptr, nullptr, y.data()));
  digest("no entries", y);

  y.assign(full.rows, 99.0);
  std::printf("%.2f\n", multiply(4, one_entry.data(), &column, &value, x.data(), y.data()));
  digest("one entry", y);

  std::printf("%.2f\n",
              multiply(full.rows, full.row.data(), full.col.data(), full.val.data(), x.data(), y.data()));
  digest("full", y);
}

int main() {
  const Csr full = stencil(50);
  const std::vector<int> no_entries(2001, 0), one_entry{0, 0, 1, 1, 1};
  run_all(full, no_entries, one_entry);

#pragma sparse hold
  for (int it = 0; it < 2; ++it) run_all(full, no_entries, one_entry);
}
