// Only the loops that may run on the device lose their fusion.
// RUN: %quartet translate --dump=decision %s | FileCheck %s --match-full-lines --check-prefix=DECISION

void step(int n, const int* row, const int* col, const double* val, double* x, double* y, double* z) {
#pragma sparse forall target(device)
  for (int i = 0; i < n; ++i)
    for (int j = row[i]; j < row[i + 1]; ++j) y[i] += val[j] * x[col[j]];
#pragma sparse forall
  for (int i = 0; i < n; ++i) z[i] += y[i];
#pragma sparse forall
  for (int i = 0; i < n; ++i) x[i] = z[i] / 2;
}

// clang-format off
// DECISION:      forall at {{.*}}:5 in step
// DECISION-NEXT:   strategy: Runs on the device, from slices once they pay
// DECISION:      forall at {{.*}}:8 in step
// DECISION-NEXT:   strategy: Runs on threads
// DECISION:        may fuse
// DECISION:      forall at {{.*}}:10 in step
// DECISION-NEXT:   strategy: Runs on threads
// DECISION:        may fuse
// DECISION:      statement at {{.*}}:8 waits for {{.*}}:10
// DECISION-NEXT: statement at {{.*}}:8 does not join {{.*}}:5
// DECISION-NEXT:   not fused at {{.*}}:5: it may run on the device
