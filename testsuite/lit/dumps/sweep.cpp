// Gauss-Seidel reads what earlier rows write.
// RUN: %quartet translate --dump=model %s | FileCheck %s --match-full-lines --check-prefix=MODEL
// RUN: %quartet translate --dump=decision %s | FileCheck %s --match-full-lines --check-prefix=DECISION

void sweep(int n, const int* row, const int* col, const double* val, const double* b, double* x) {
#pragma sparse forall
  for (int i = n - 1; i >= 0; --i) {
    double s = b[i];
    for (int j = row[i]; j < row[i + 1]; ++j)
      if (col[j] != i) s -= val[j] * x[col[j]];
    x[i] = s;
  }
}

// clang-format off
// MODEL:      forall at {{.*}}:6 in sweep
// MODEL-NEXT:   ordered sparse rows: i from n - 1 by -1 while !(i < 0)
// MODEL-NEXT:   plus-times product: source x[column]
// MODEL-NEXT:     entry: column col[j], value -val[j] if !(col[j] == i)

// DECISION:      forall at {{.*}}:6 in sweep
// DECISION-NEXT:   strategy: Runs by dependence levels where that pays, and otherwise in order
// DECISION-NEXT:   format: auto
// DECISION-NEXT:   array b: read
// DECISION-NEXT:     each row has b[i]
// DECISION-NEXT:   array x: read
// DECISION-NEXT:     the inspector finds x[col[j]] if !(col[j] == i)
// DECISION-NEXT:   array x: written
// DECISION-NEXT:     each row has x[i]
// DECISION-NEXT:   array row: read, pattern, unaliased
// DECISION-NEXT:     the inspector finds row[i]
// DECISION-NEXT:     the inspector finds row[i + 1]
// DECISION-NEXT:   array col: read, pattern, unaliased
// DECISION-NEXT:     the inspector finds col[row[i]] onwards, count row[i + 1] - row[i]
// DECISION-NEXT:     the inspector finds col[j] if !(col[j] == i)
// DECISION-NEXT:   array val: read, values
// DECISION-NEXT:     the inspector finds val[j] if !(col[j] == i)
