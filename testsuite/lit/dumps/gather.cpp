// A gather has the same summary and model however it is spelt.
// RUN: %quartet translate --dump=summary %s | FileCheck %s --match-full-lines --check-prefix=SUMMARY
// RUN: %quartet translate --dump=model %s | FileCheck %s --match-full-lines --check-prefix=MODEL
// RUN: %quartet translate --dump=decision %s | FileCheck %s --match-full-lines --check-prefix=DECISION
// RUN: %quartet translate --dump=text %s | FileCheck %s --check-prefix=TEXT

void indexed(int n, const int* row, const int* col, const double* val, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < n; ++i) {
    double s = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) s += val[j] * x[col[j]];
    y[i] = s;
  }
}

struct Matrix {
  const int *row, *col;
  const float* val;
};

void walked(int n, const Matrix& a, const float* x, float* y) {
#pragma sparse forall format(dag)
  for (int i = 0; i < n; ++i) {
    const float* v = a.val + a.row[i];
    for (const int* c = a.col + a.row[i]; c != a.col + a.row[i + 1]; ++c) y[i] -= *v++ * x[*c];
  }
}

// clang-format off
// SUMMARY:      forall at {{.*}}:8 in indexed
// SUMMARY-NEXT:   reads n, row, val, x, col, y
// SUMMARY-NEXT:   loop i from 0 by 1 while i < n
// SUMMARY-NEXT:     reads row[i]
// SUMMARY-NEXT:     loop j from row[i] by 1 while j < row[i + 1]
// SUMMARY-NEXT:       carries s = s + (val[j] * x[col[j]]), from double(0)
// SUMMARY-NEXT:       reads row[i + 1]
// SUMMARY-NEXT:       reads val[j]
// SUMMARY-NEXT:       reads col[j]
// SUMMARY-NEXT:       reads x[col[j]]
// SUMMARY-NEXT:     writes y[i] = last(s)
// SUMMARY-NEXT: forall at {{.*}}:22 in walked
// SUMMARY-NEXT:   reads n, a.val, a.row, a.col, x, y
// SUMMARY-NEXT:   loop i from 0 by 1 while i < n
// SUMMARY-NEXT:     reads a.row[i]
// SUMMARY-NEXT:     reads a.row[i]
// SUMMARY-NEXT:     loop #1 from a.row[i] by 1 while !((#1 - a.row[i + 1]) == 0)
// SUMMARY-NEXT:       carries v = &a.val[#1 + 1], from &a.val[a.row[i]]
// SUMMARY-NEXT:       carries c = &a.col[#1 + 1], from &a.col[a.row[i]]
// SUMMARY-NEXT:       reads a.row[i + 1]
// SUMMARY-NEXT:       reads a.val[#1]
// SUMMARY-NEXT:       reads a.col[#1]
// SUMMARY-NEXT:       reads x[a.col[#1]]
// SUMMARY-NEXT:       reads y[i]
// SUMMARY-NEXT:       writes y[i] = y[i] - (a.val[#1] * x[a.col[#1]])

// MODEL:      forall at {{.*}}:8 in indexed
// MODEL-NEXT:   sparse rows: i from 0 by 1 while i < n
// MODEL-NEXT:   csr: entries row[i] to row[i + 1], columns col, values val
// MODEL-NEXT:   plus-times product: source x[column]
// MODEL-NEXT:     entry: column col[j], value val[j]
// MODEL-NEXT: forall at {{.*}}:22 in walked
// MODEL-NEXT:   sparse rows: i from 0 by 1 while i < n
// MODEL-NEXT:   csr: entries a.row[i] to a.row[i + 1], columns a.col, values a.val
// MODEL-NEXT:   plus-times product: source x[column]
// MODEL-NEXT:     entry: column a.col[#1], value -a.val[#1]

// DECISION:      forall at {{.*}}:8 in indexed
// DECISION-NEXT:   strategy: Runs on threads in place, and from a packed copy once enough runs will repay it
// DECISION-NEXT:   format: auto
// DECISION-NEXT:   vectorised
// DECISION-NEXT:   array x: read
// DECISION-NEXT:     the inspector finds x[col[j]]
// DECISION-NEXT:   array y: written
// DECISION-NEXT:     each row has y[i]
// DECISION-NEXT:   array row: read, pattern, unaliased
// DECISION-NEXT:     the inspector finds row[i]
// DECISION-NEXT:     the inspector finds row[i + 1]
// DECISION-NEXT:   array col: read, pattern, unaliased
// DECISION-NEXT:     the inspector finds col[row[i]] onwards, count row[i + 1] - row[i]
// DECISION-NEXT:   array val: read, values
// DECISION-NEXT:     the inspector finds val[row[i]] onwards, count row[i + 1] - row[i]
// DECISION-NEXT: forall at {{.*}}:22 in walked
// DECISION-NEXT:   strategy: Runs on threads as dag, as asked
// DECISION-NEXT:   format: dag

// TEXT: // Quartet: sparse rows; plus-times product of the matrix in 'row', 'col', 'val' with 'x'
// TEXT: y[i] = s;
// TEXT: runs_as_written()
