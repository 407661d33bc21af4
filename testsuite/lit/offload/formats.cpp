// Every format runs on the device from its own copy, whichever way it is asked for, and the report says which ran.
// RUN: %same-output --options=--offload --formats auto --threads 2 --everywhere target=device --self-check \
// RUN:   --program %t %s -- -Wl,--wrap=__tgt_target_kernel
// RUN: %t > %t.out
// RUN: for f in regu2d dag blocks slices rma qts nzd hcsr hcoo; do \
// RUN:   env QUARTET_FORMAT=$f QUARTET_REPORT=%t.report %t | diff - %t.out && \
// RUN:   FileCheck %s -DF=$f --check-prefixes=CHECK,PACKED --implicit-check-not='"host"' < %t.report || exit 1; done
// RUN: env QUARTET_FORMAT=csr QUARTET_REPORT=%t.report %t | diff - %t.out
// RUN: FileCheck %s -DF=csr --check-prefixes=CHECK,CSR --implicit-check-not='"host"' < %t.report

// RUN: %quartet translate --offload --format=blocks --explain %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: Runs on the device, from a copy in blocks
#include <algorithm>
#include <complex>

#include "Inputs/sealed.h"

constexpr int kRows = 2100;

void by_variable(Csr& a, const Vec& x, Vec& y, Vec& z) {
  using Complex = std::complex<double>;
  auto& waves = sealed(Array<Complex>(x.begin(), x.end()));
  Complex total = 0;
  int last_positive = -1;
#pragma sparse hold
  for (int step = 0; step < 3; ++step) {
    // CHECK: "line":[[@LINE+1]],"runs":3,{{.*}}"format":"[[F]]"
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] += sum;
      if (sum > 0) last_positive = i;
    }
    // CHECK: "line":[[@LINE+1]],"runs":3,{{.*}}"format":"[[F]]"
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) {
      Complex sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += waves[a.col[j]];
      total += sum;
    }
    // PACKED: "line":[[@LINE+2]],"runs":3,{{.*}}"format":"[[F]]"
    // CSR: "line":[[@LINE+1]],"runs":3,{{.*}}"format":"slices",{{.*}}csr cannot serve this loop on a device, where two rows
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) z[a.col[j]] -= a.val[j] * y[i];
  }
  digest("gather", y);
  digest("scatter", z);
  std::printf("%.4f %d\n", total.real(), last_positive);
}

// A clause packs at the first run. New values keep the pattern.
void by_clause(Csr& a, const Vec& x, Vec& y) {
  // CHECK: "line":[[@LINE+1]],"runs":2,"packed_runs":2,{{.*}}"packs":1,"refreshes":1,{{.*}}"format":"dag"
#pragma sparse forall format(dag) target(device)
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] = std::min(y[i], a.val[j] + x[a.col[j]]);
  digest("clause", y);
}

void by_hold(const Csr& a, const Vec& x, Vec& y) {
#pragma sparse hold format(regu2d)
  {
    // CHECK: "line":[[@LINE+1]],"runs":1,{{.*}}"format":"regu2d"
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] = std::max(y[i], a.val[j] * x[a.col[j]]);
  }
  digest("hold", y);
}

int main() {
  Csr& a = mixed_matrix(kRows);
  const Vec& x = numbers(kRows);
  Vec& y = numbers(kRows);
  by_variable(a, x, y, numbers(kRows));
  by_clause(a, x, y);
  a.val[7] = -1000;
  by_clause(a, x, y);
  by_hold(a, x, y);
}
