// A column-compressed product scatters into y, with many columns hitting the same few elements.
// RUN: %same-output --clang %s
#include "fixture.h"

static void add_product(int columns, const int* start, const int* row_of, const double* value,
                        const double* x, double* y) {
#pragma sparse forall  // PACKED
  for (int c = 0; c < columns; ++c) {
    const double xc = x[c];
    for (int p = start[c]; p < start[c + 1]; ++p) y[row_of[p]] += value[p] * xc;
  }
}

int main() {
  Csr t = irregular(12007, 5003, 71);  // its rows serve as the columns
  for (std::size_t p = 0; p < t.col.size(); p += 5) t.col[p] = 1 + p % 3;
  Vec x = numbers(t.rows, 1), y = numbers(t.cols, 2);
  x.front() = x.back() = kInf;  // these columns are empty

#pragma sparse hold
  for (int it = 0; it < 5; ++it) {
    add_product(t.rows, t.row.data(), t.col.data(), t.val.data(), x.data(), y.data());
    stir(x, y);
  }
  digest("x", x);
  digest("y", y);
}
