// What loops with no clauses get from `auto`, from a hold's preference and from the options.
// RUN: %qcxx -O1 %s -o %t && env OMP_NUM_THREADS=2 QUARTET_REPORT=%t.json %t && FileCheck %s < %t.json
// RUN: %same-output %s
// RUN: %qcxx -O1 --onto=2,2 --enumerate=tables %s -o %t && env QUARTET_REPORT=%t.json %t
// RUN: FileCheck %s --check-prefix=OPTION < %t.json
// RUN: env QUARTET_PLAN_BYTES=1000 QUARTET_REPORT=%t.json %t && grep -q 'would exceed QUARTET_PLAN_BYTES' %t.json
#include "../loops/fixture.h"

static void multiply(const Csr& a, const Vec& x, Vec& y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
}

static void first_positive(const Csr& a, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      if (x[a.col[j]] > 0) {
        y[i] = a.val[j];
        break;
      }
}

int main() {
  Csr wide;
  wide.rows = 9;
  wide.cols = 50000;
  for (int i = 0; i < wide.rows; ++i) {
    for (int c = 0; c < (i == 4 ? wide.cols : 20); ++c) wide.add(c, c % 5 - 2);
    wide.end_row();
  }
  const Csr a = irregular(3001, 2003, 3);
  const Vec x = numbers(wide.cols, 1);
  Vec y = numbers(a.rows, 2);

  // CHECK: "enumeration":"full","distribution":"*,balanced"{{.*}}a few very long rows
#pragma sparse hold
  for (int it = 0; it < 100; ++it) multiply(wide, x, y);
  digest("wide", y);

  // CHECK: "distribution":"cyclic(8),block"{{.*}}3 x 2 mesh: as the hold prefers
  // OPTION: "enumeration":"tables"{{.*}}2 x 2 mesh: as asked
  // OPTION: left on auto: --onto cannot serve this loop, because {{.*}} may stop early
#pragma sparse hold distribute(block, *)
  {
#pragma sparse hold distribute(cyclic(8), block) onto(3, 2)
    for (int it = 0; it < 2; ++it) {
      multiply(a, x, y);
      digest("preferred", y);
      first_positive(a, x.data(), y.data());
      digest("first", y);
    }
  }
}
