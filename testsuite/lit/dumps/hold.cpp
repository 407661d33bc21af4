// A hold knows how often its loop will run, if that is settled before it starts.
// RUN: %quartet translate --dump=decision %s | FileCheck %s --match-full-lines --check-prefix=DECISION

void multiply();
bool has_converged();
[[noreturn]] void stop();

void solve(int first, int steps) {
#pragma sparse hold
  for (int step = first; step <= steps; ++step) multiply();
#pragma sparse hold
  while (!has_converged()) multiply();
#pragma sparse hold
  for (int step = 0; step < steps; ++step)
    if (has_converged()) break;
#pragma sparse hold
  for (int step = 0; step < steps; ++step)
    if (has_converged()) throw step;
#pragma sparse hold
  for (int step = 0; step < steps; ++step)
    if (has_converged()) stop();
}

// clang-format off
// DECISION:      hold at {{.*}}:9 in solve
// DECISION-NEXT:   runs: steps - first + 1
// DECISION-NEXT: hold at {{.*}}:11 in solve
// DECISION-COUNT-4: runs: unknown
