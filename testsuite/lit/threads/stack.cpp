// A body has the stack that the original loop had, on whichever thread it runs. Each array here takes more
// than half of the caller's.
// RUN: %qcxx -O2 %s -o %t
// RUN: env QUARTET_CXX=%clangxx %qcxx -O0 %s -o %t.clang
// RUN: ulimit -s 8192
// RUN: env OMP_NUM_THREADS=1 %t | FileCheck %s
// RUN: env OMP_NUM_THREADS=3 OMP_STACKSIZE=16K QUARTET_REPORT=%t.report %t | FileCheck %s
// RUN: grep -c '"threads":3' %t.report | FileCheck %s --check-prefix=THREADS
// RUN: env OMP_NUM_THREADS=3 OMP_STACKSIZE=64K %t.clang | FileCheck %s
// RUN: ulimit -s hard && env OMP_NUM_THREADS=2 %t | FileCheck %s
// THREADS: 7
#include <alloca.h>

#include <array>
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int kRows = 20000, kColumns = 700000;

std::vector<int> col(kRows);
std::vector<double> y(kRows);

void print(const char* name) {
  std::printf("%s %g\n", name, std::accumulate(y.begin(), y.end(), 0.0));
  y.assign(kRows, 0);
}

// A row's dense accumulator.
double twice(double* dense, int i) {
  dense[col[i]] = 1;
  dense[col[kRows - 1 - i]] += 1;
  return dense[col[i]];
}

double in_helper(int i) {
  std::array<double, kColumns> dense;
  return twice(dense.data(), i);
}

double with_alloca(int i) { return twice(static_cast<double*>(alloca(kColumns * sizeof(double))), i); }
double (*unseen)(int) = with_alloca;

[[gnu::noinline]] void local_array() {
#pragma sparse forall
  for (int i = 0; i < kRows; ++i) {
    double dense[kColumns];
    y[i] = twice(dense, i);
  }
}

[[gnu::noinline]] void variable_length(int columns) {
#pragma sparse forall
  for (int i = 0; i < kRows; ++i) {
    double dense[columns];
    y[i] = twice(dense, i);
  }
}

[[gnu::noinline]] void helper() {
#pragma sparse forall
  for (int i = 0; i < kRows; ++i) y[i] = in_helper(i);
}

[[gnu::noinline]] void independent() {
#pragma sparse forall independent
  for (int i = 0; i < kRows; ++i) y[i] = unseen(i);
}

[[gnu::noinline]] void made_private() {
  static double dense[kColumns];
#pragma sparse forall
#pragma omp parallel for private(dense)
  for (int i = 0; i < kRows; ++i) y[i] = twice(dense, i);
}

[[gnu::noinline]] void kept_struct() {
  struct Row {
    double last;
    double dense[kColumns];
  } row;
  row.dense[5] = 2;
#pragma sparse forall
  for (int i = 0; i < kRows; ++i) {
    row.last = i;
    y[i] = row.dense[col[i]] + row.last - i;
  }
  y[0] += row.last - (kRows - 1);
}

int main(int argc, char** /*argv*/) {
  col.assign(kRows, 5);
#pragma sparse forall
  for (int i = 0; i < kRows; ++i) y[i] = 2;
  print("ordinary");  // CHECK: ordinary 40000
  local_array();
  print("local");  // CHECK: local 40000
  variable_length(argc * kColumns);
  print("variable");  // CHECK: variable 40000
  helper();
  print("helper");  // CHECK: helper 40000
  independent();
  print("independent");  // CHECK: independent 40000
  made_private();
  print("private");  // CHECK: private 40000
  kept_struct();
  print("kept");  // CHECK: kept 40000
}
