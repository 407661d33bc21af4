// A hold knows how often its loop will run, if that is settled before it starts.
// RUN: %quartet translate --dump=decision %s | FileCheck %s --match-full-lines --check-prefix=DECISION

void multiply();
bool has_converged();

void solve(int first, int steps) {
#pragma sparse hold
  for (int step = first; step <= steps; ++step) multiply();
#pragma sparse hold
  while (!has_converged()) multiply();
}

// clang-format off
// DECISION:      hold at {{.*}}:8 in solve
// DECISION-NEXT:   runs: steps - first + 1
// DECISION-NEXT: hold at {{.*}}:10 in solve
// DECISION-NEXT:   runs: unknown
