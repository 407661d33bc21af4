// Inside a region, each statement beside the foralls fetches what it uses.
// RUN: %quartet translate --dump=decision --mpi %s | FileCheck %s --match-full-lines --check-prefix=DECISION
#include <vector>

void report(const double* x);

double iterate(int n, int steps, double* x, std::vector<double>& y) {
  double probe = 0;
  for (int step = 0; step < steps; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) y[i] += x[i];
    probe += y[0];
    for (int k = 2; k < 6; ++k) x[k] = 0;
    report(x);
  }
  return probe;
}

// clang-format off
// DECISION:      forall at {{.*}}:10 in iterate
// DECISION-NEXT:   strategy: Runs on threads
// DECISION:        split over the ranks
// DECISION:      region at {{.*}}:9
// DECISION-NEXT: fetch at {{.*}}:12
// DECISION-NEXT:   reads y
// DECISION-NEXT: fetch at {{.*}}:13
// DECISION-NEXT:   writes x[2] to x[6]
// DECISION-NEXT: fetch at {{.*}}:14
// DECISION-NEXT:   writes anything
