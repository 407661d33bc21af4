// A column-compressed product scatters.
// RUN: %quartet translate --dump=summary %s | FileCheck %s --match-full-lines --check-prefix=SUMMARY
// RUN: %quartet translate --dump=model %s | FileCheck %s --match-full-lines --check-prefix=MODEL
// RUN: %quartet translate --dump=decision %s | FileCheck %s --match-full-lines --check-prefix=DECISION

void transposed(int n, const int* start, const int* index, const double* val, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < n; ++i)
    for (int j = start[i]; j < start[i + 1]; ++j) y[index[j]] += val[j] * x[i];
}

// clang-format off
// SUMMARY:      forall at {{.*}}:7 in transposed
// SUMMARY-NEXT:   reads n, start, val, x, y, index
// SUMMARY-NEXT:   loop i from 0 by 1 while i < n
// SUMMARY-NEXT:     reads start[i]
// SUMMARY-NEXT:     loop j from start[i] by 1 while j < start[i + 1]
// SUMMARY-NEXT:       reads start[i + 1]
// SUMMARY-NEXT:       reads val[j]
// SUMMARY-NEXT:       reads x[i]
// SUMMARY-NEXT:       reads index[j]
// SUMMARY-NEXT:       reads y[index[j]]
// SUMMARY-NEXT:       writes y[index[j]] = y[index[j]] + (val[j] * x[i])

// MODEL:      forall at {{.*}}:7 in transposed
// MODEL-NEXT:   sparse rows: i from 0 by 1 while i < n
// MODEL-NEXT:   scatter: sum into y
// MODEL-NEXT:   csr: entries start[i] to start[i + 1], columns index
// MODEL-NEXT:   plus-times transposed product: source x[column]
// MODEL-NEXT:     entry: column i, value val[j], target index[j]

// DECISION:      forall at {{.*}}:7 in transposed
// DECISION-NEXT:   strategy: Runs on threads in place, and from a packed copy once enough runs will repay it
// DECISION-NEXT:   format: auto
// DECISION-NEXT:   array x: read
// DECISION-NEXT:     each row has x[i]
// DECISION-NEXT:   array y: scattered into
// DECISION-NEXT:     the inspector finds y[index[j]]
// DECISION-NEXT:   array start: read, pattern, unaliased
// DECISION-NEXT:     the inspector finds start[i]
// DECISION-NEXT:     the inspector finds start[i + 1]
// DECISION-NEXT:   array index: read, pattern, unaliased
// DECISION-NEXT:     the inspector finds index[start[i]] onwards, count start[i + 1] - start[i]
// DECISION-NEXT:   array val: read, values
// DECISION-NEXT:     the inspector finds val[start[i]] onwards, count start[i + 1] - start[i]
