// Rows that may meet are left to the host, run by run, and a region keeps both sides' vectors right.
// RUN: %same-output --options=--offload --formats auto --threads 2 --require line=10,target=device \
// RUN:   --require line=10,target=host --require line=19,target=device --require line=19,target=host \
// RUN:   --require line=31,target=host %s -- -Wl,--wrap=__tgt_target_kernel
#include "Inputs/sealed.h"

constexpr int kRows = 2000, kShifts[] = {kRows, 0, 3, -kRows, kRows - 1};

void step(const Csr& a, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
    y[i] = static_cast<double>(static_cast<long>(16 * sum) % 61);
  }
}

void place(const Array<int>& where, const Vec& x, Vec& y) {
#pragma sparse forall
  for (int k = 0; k < kRows; ++k) y[where[k]] = x[k] + 1;
}

int main() {
  const Csr& a = mixed_matrix(kRows);
  Vec &pool = numbers(3 * kRows), &y = numbers(kRows);
  double* const x = pool.data() + kRows;
  double total = 0;
#pragma sparse hold
  for (int k = 0; k < 5; ++k) {
    step(a, x, x + kShifts[k]);
#pragma sparse forall target(host)
    for (int i = 0; i < kRows; ++i) x[i] += pool[i] - pool[2 * kRows + i];
#pragma sparse forall
    for (int i = 0; i < kRows; ++i) y[i] += x[i];
#pragma sparse forall target(host)
    for (int i = 0; i < kRows; ++i) total += y[i];
  }
  digest("pool", pool);
  std::printf("%.2f\n", total);

  auto& where = sealed(Array<int>());
  for (int k = 0; k < kRows; ++k) where.push_back(k * 7 % kRows);
  place(where, pool, y);
  digest("permuted", y);
  where[5] = where[1900];
  place(where, pool, y);
  digest("repeated", y);
}
