// Each rank runs its rows on a device, and only halos cross.
// REQUIRES: mpi
// RUN: %same-output --options=--offload --ranks 1,3 --formats auto --threads 1 --self-check --program %t \
// RUN:   --require ranks=N,target=device,format=slices %s
// RUN: env QUARTET_REPORT=%t.report %mpirun 2 %t > /dev/null
// RUN: FileCheck %s < %t.report

// In each of 10 more steps, a grid line of 60 doubles goes each way between the ranks, and from and to the
// root's device.
// RUN: env QUARTET_REPORT=%t.few %mpirun 2 %t 10 && env QUARTET_REPORT=%t.many %mpirun 2 %t 20
// RUN: test $(%python %S/Inputs/transferred.py %t.few %t.many) -eq 19200

// So it is with arrays of which a rank has only its share.
// RUN: %qcxx --mpi --offload -O1 %root/examples/distributed_cg.cpp -o %t.cg
// RUN: env QUARTET_REPORT=%t.cg.report %mpirun 3 %t.cg stencil7:40 | grep "^verified"
// RUN: not grep -v '"target":"device".*"ranks":3' %t.cg.report
#include <cstdlib>

#include "../loops/fixture.h"

static void relax(const Csr& a, int steps) {
  Vec x = numbers(a.rows, 1), y(a.rows);
  for (int step = 0; step < steps; ++step) {
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"target":"device",{{.*}}"ranks":2,
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] = bounded(sum);
    }
    x.swap(y);
  }
  digest("relaxed", x);
}

// The devices, the ranks' hosts and the code between the loops take turns at two vectors.
static void mix(const Csr& a) {
  const int n = a.rows;
  Vec x = numbers(n, 1), y = numbers(n, 2);
  for (int step = 0; step < 6; ++step) {
    double total = 0;
    int last = -1;
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"target":"device",{{.*}}"ranks":2,
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      total += sum;
      if (sum > 0) y[i] = bounded(sum), last = i;
    }
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"target":"device",{{.*}}"ranks":2,
#pragma sparse forall
    for (int i = 1; i < n - 1; ++i) x[i] = bounded(y[i - 1] + y[i + 1]);
    if (step == 1) x[n / 2] += y[0];
    if (step % 2 == 0) {
      // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"target":"device",{{.*}}"ranks":2,
#pragma sparse forall
      for (int i = 0; i < n; ++i)
        for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[a.col[j]] += a.val[j] * x[i];
    }
    if (step == 3) {
      // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"target":"host",{{.*}}"ranks":2,
#pragma sparse forall
      for (int i = 0; i < n; ++i) {
        double sum = y[i];
        for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum -= a.val[j] * x[a.col[j]];
        x[i] = bounded(sum);
      }
    }
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"target":"device",{{.*}}"ranks":2,
#pragma sparse forall
    for (int i = 0; i < n / 3; ++i) y[3 * i] = bounded(x[n - 1 - i]);
    std::printf("%g %d\n", total, last);
  }
  digest("x", x);
  digest("y", y);
}

int main(int argc, char** argv) {
  relax(stencil(60), argc > 1 ? std::atoi(argv[1]) : 5);
  if (argc > 1) return 0;
  mix(stencil(50));
  mix(irregular(3001, 3001, 5));
}
