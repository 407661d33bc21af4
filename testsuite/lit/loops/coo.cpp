// One flat loop over shuffled coordinate entries, duplicates included, with and without a hold.
// RUN: %same-output --sanitize %s
#include "fixture.h"

struct Coo {
  std::vector<int> row, col;
  Vec val;
};

static void add_product(const Coo& a, const Vec& x, Vec& y) {
  const long entries = static_cast<long>(a.val.size());
#pragma sparse forall  // PACKED
  for (long k = 0; k < entries; ++k) y[a.row[k]] += a.val[k] * x[a.col[k]];
}

int main() {
  const Csr a = irregular(7001, 6007, 73);
  Coo coo{{}, a.col, a.val};
  for (int i = 0; i < a.rows; ++i) coo.row.resize(a.row[i + 1], i);
  Lcg rng{1};
  for (int k = a.row.back() - 1; k > 0; --k) {
    const int other = rng.below(k + 1);
    std::swap(coo.row[k], coo.row[other]);
    std::swap(coo.col[k], coo.col[other]);
    std::swap(coo.val[k], coo.val[other]);
  }

  Vec x = numbers(a.cols, 2), y = numbers(a.rows, 3);
  add_product(coo, x, y);

#pragma sparse hold
  for (int it = 0; it < 4; ++it) {
    stir(x, y);
    add_product(coo, x, y);
  }
  digest("y", y);
}
