// Which statements wait for the next forall, and why others do not.
// RUN: %quartet translate --dump=decision %s | FileCheck %s --match-full-lines --check-prefix=DECISION

void log_step();

double step(int n, double* x, double* y) {
  double norm = 0;
#pragma sparse forall
  for (int i = 0; i < n; ++i) y[i] += x[i];
#pragma sparse forall
  for (int i = 0; i < n; ++i) norm += y[i] * y[i];
  log_step();
#pragma sparse forall
  for (int i = 0; i < n; ++i) x[i] = y[i];
  return norm;
}

// clang-format off
// DECISION:      forall at {{.*}}:8 in step
// DECISION-NEXT:   strategy: Runs on threads
// DECISION:        may fuse
// DECISION:      forall at {{.*}}:10 in step
// DECISION-NEXT:   strategy: Runs on threads
// DECISION:        may fuse
// DECISION:      forall at {{.*}}:13 in step
// DECISION-NEXT:   strategy: Runs on threads
// DECISION:      statement at {{.*}}:8 waits for {{.*}}:10
// DECISION-NEXT: statement at {{.*}}:13 does not join {{.*}}:10
// DECISION-NEXT:   not fused at {{.*}}:12: the body of 'log_step' is not visible, so its effects are unknown
