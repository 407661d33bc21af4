// --explain leads with each loop's outcome, in the user's names and in short lines. A race gets a warning.
// RUN: cd %S && %quartet translate --explain explain.cpp -o /dev/null 2> %t && FileCheck %s --input-file %t
// RUN: not grep '.\{150\}' %t
// RUN: %quartet translate %s -o /dev/null 2>&1 | grep warning: | count 1
// RUN: %quartet translate --explain --mpi %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=REGION
#include <vector>

void loops(int n, const int* row, const int* col, const double* val, double* x, double* y, double& total) {
// CHECK: :[[@LINE+3]]:{{.*}} remark: packed: sparse rows; plus-times product of the matrix in 'row', 'col', 'val' with 'x'
// CHECK: note: Runs on threads in place, and from a packed copy
// CHECK-NEXT: note: Each run tests 'y' for overlap with 'x', 'val'
#pragma sparse forall
  for (int i = 0; i < n; ++i)
    for (int j = row[i]; j < row[i + 1]; ++j) y[i] += val[j] * x[col[j]];

// CHECK: :[[@LINE+2]]:{{.*}} remark: by levels: ordered sweep
// CHECK: :[[@LINE+1]]:{{.*}} warning: this OpenMP loop races if a row reads an element of 'x' that another writes
#pragma sparse forall
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    double s = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) s += x[col[j]];
    x[i] = s;
  }

// CHECK: :[[@LINE+1]]:{{.*}} remark: by levels: ordered sweep
#pragma sparse forall
#pragma omp parallel for
  for (int red = 0; red < n; red += 2) {
    double s = 0;
    for (int j = row[red]; j < row[red + 1]; ++j) s += x[col[j]];
    x[red] = s;
  }

  double running_total_of_all_the_rows_that_have_come_so_far = 0;
// CHECK: :[[@LINE+1]]:{{.*}} remark: runs as written: each row uses
#pragma sparse forall
  for (int i = 0; i < n; ++i) y[i] = running_total_of_all_the_rows_that_have_come_so_far += x[i];
}

double region(std::vector<double>& x, int n) {
  double seen = 0;
  for (int step = 0; step < 10; ++step) {
// CHECK: :[[@LINE+1]]:{{.*}} remark: threaded and vectorised: dense vector loop
#pragma sparse forall
    for (int i = 0; i < n; ++i) x[i] *= 2;
    // REGION: remark: brings to the host: 'x'
    seen += x[step];
  }
  return seen;
}
