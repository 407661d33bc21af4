// A breakpoint in a forall stops first in the user's own statement, where its variables can be seen.
// RUN: %qcxx -g -O0 %s -o %t
// RUN: env OMP_NUM_THREADS=1 gdb -batch -nx -ex 'break debugger.cpp:15' -ex run -ex continue -ex 'print i' \
// RUN:   -ex 'print s' -ex 'print row[i + 1]' -ex 'print y[0]' %t | FileCheck %s
// CHECK:      $1 = 1
// CHECK-NEXT: $2 = 50
// CHECK-NEXT: $3 = 3
// CHECK-NEXT: $4 = 20

void multiply(int n, const int* row, const int* col, const double* val, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < n; ++i) {
    double s = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) s += val[j] * x[col[j]];
    y[i] = s;
  }
}

int main() {
  const int row[] = {0, 1, 3}, col[] = {1, 0, 1};
  const double val[] = {1, 1, 2}, x[] = {10, 20};
  double y[2];
  multiply(2, row, col, val, x, y);
}
