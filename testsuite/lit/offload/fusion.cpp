// A loop on the device takes fusion from no other: the two host loops share a pass, between kernels.
// RUN: %same-output --formats auto --threads 2 --require line=13,target=device,runs=4 \
// RUN:   --require line=20,target=host,fused_runs=4 --require line=22,target=host,fused_runs=4 \
// RUN:   %s -- -Wl,--wrap=__tgt_target_kernel
#include "Inputs/sealed.h"

int main() {
  constexpr int kRows = 2000;
  const Csr& a = mixed_matrix(kRows);
  Vec &x = numbers(kRows), &y = numbers(kRows), &z = numbers(kRows);
  double total = 0;
  for (int step = 0; step < 4; ++step) {
#pragma sparse forall target(device)
    for (int i = 0; i < a.rows; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] = sum;
    }
    // These read what the device wrote, and write what it reads next.
#pragma sparse forall
    for (int i = 0; i < kRows; ++i) z[i] += y[i];
#pragma sparse forall
    for (int i = 0; i < kRows; ++i) total += x[i] = z[i] > 0 ? 0.5 : -0.25;
  }
  digest("z", z);
  std::printf("%g\n", total);
}
