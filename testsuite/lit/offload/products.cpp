// A graph's hot columns come first, and a product with no copy shares each row among lanes.
// RUN: %same-output --options=--offload --formats auto --threads 2 --everywhere target=device --self-check \
// RUN:   --program %t %s -- -Wl,--wrap=__tgt_target_kernel
// RUN: env QUARTET_REPORT=%t.report %t > /dev/null
// RUN: FileCheck %s < %t.report && FileCheck %s --check-prefix=CSR < %t.report
#include "Inputs/sealed.h"

// Its columns start at 5, and a few of them have most of the entries.
Csr& power_law(int n) {
  Csr& a = sealed(Csr());
  a.rows = n;
  a.col.reserve(1 << 21);
  for (int i = 0; i < n; ++i) {
    for (int k = i % 5000 == 1 ? 3000 : random_below(16); k > 0; --k)
      a.col.push_back(5 + (random_below(3) == 0 ? random_below(n) : random_below(n / 16)) * 7919L % n);
    a.row.push_back(static_cast<int>(a.col.size()));
  }
  a.val = numbers(a.row[n]);
  return a;
}

template <class Index>
double multiply_in_place(int first, int n, const Index* row, const Index* col, const double* val,
                         const double* x, double* y) {
  double total = 0;
  // CSR-COUNT-2: "line":[[@LINE+1]],{{.*}}"format":"csr",{{.*}}each row has 4 lanes
#pragma sparse forall format(csr)
  for (int i = first; i < n; ++i) {
    double sum = 1;
    for (Index j = row[i] - 1; j < row[i + 1] - 1; ++j) sum += val[j] * x[col[j]];
    total += y[i] = sum;
  }
  return total;
}

void relax_in_place(const Csr& a, const Vec& x, Vec& y) {
  // CSR: "line":[[@LINE+1]],{{.*}}"format":"csr",{{.*}}each row has 4 lanes
#pragma sparse forall format(csr)
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] = std::min(y[i], a.val[j] + x[a.col[j]]);
}

int main() {
  const int n = 150001;
  Csr& a = power_law(n);
  Vec &x = numbers(n + 5), &y = numbers(n);
  for (int step = 0; step < 3; ++step) {
    if (step == 2) a.val[a.row[5001] + 17] = 1000;
    double total = 0;
    // CHECK: "line":[[@LINE+1]],{{.*}}"packs":1,"refreshes":1,{{.*}}"format":"slices",{{.*}}hot columns come first
#pragma sparse forall format(slices)
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * (2 * x[a.col[j]]);
      total += y[i] = sum;
    }
    std::printf("%g\n", total);
    digest("ranked", y);
    x[5] += 1;
  }

  Array<int>& from_one = sealed(a.row);
  for (int& bound : from_one) ++bound;
  std::printf("%g\n",
              multiply_in_place(3, n, from_one.data(), a.col.data(), a.val.data(), x.data(), y.data()));
  digest("narrow", y);
  const auto &row = sealed(Array<std::size_t>(from_one.begin(), from_one.end())),
             &col = sealed(Array<std::size_t>(a.col.begin(), a.col.end()));
  std::printf("%g\n", multiply_in_place(0, n, row.data(), col.data(), a.val.data(), x.data(), y.data()));
  digest("wide", y);
  x[5] = NAN;
  relax_in_place(a, x, y);
  digest("relaxed", y);
}
