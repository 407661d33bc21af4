// A clause beats an option, and an option that cannot serve gives way.
// RUN: %quartet translate --dump=decision --enumerate=tables %s | FileCheck %s --match-full-lines --check-prefix=DECISION

void loops(int n, const int* row, const int* col, const double* val, const double* x, double* y) {
#pragma sparse forall distribute(cyclic(2), cyclic(3)) onto(2, 2) enumerate(local)
  for (int i = 0; i < n; ++i)
    for (int j = row[i]; j < row[i + 1]; ++j) y[i] += val[j] * x[col[j]];
}

void sweep(int n, const int* row, const int* col, const double* val, double* y) {
#pragma sparse forall
  for (int i = 0; i < n; ++i)
    for (int j = row[i]; j < row[i + 1]; ++j) y[i] -= val[j] * y[col[j]];
}

// clang-format off
// DECISION:      forall at {{.*}}:5 in loops
// DECISION-NEXT:   strategy: Runs as BRS(cyclic(2), cyclic(3)) on a 2 x 2 mesh: rows by course and offset{{.*}}entries from the Vector Quartet{{.*}}
// DECISION-NEXT:   format: csr
// DECISION:      forall at {{.*}}:11 in sweep
// DECISION-NEXT:   no enumerate: its rows may depend on earlier ones
// DECISION-NEXT:   strategy: Runs by dependence levels where that pays, and otherwise in order
