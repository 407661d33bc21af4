// In each step a stencil sends its halo, and a reduction its scalar; nothing else moves.
// RUN: %qcxx --mpi -O1 %s -o %t
// RUN: env QUARTET_FORMAT=dag QUARTET_REPORT=%t.few %mpirun 4 %t 10 > %t.first
// RUN: env QUARTET_FORMAT=dag QUARTET_REPORT=%t.many %mpirun 4 %t 30 > /dev/null
// RUN: %python %S/Inputs/per_step.py %t.few %t.many | FileCheck %s --match-full-lines
// RUN: grep 'the interior runs while the halo is on its way' %t.many
// RUN: env QUARTET_FORMAT=dag %mpirun 4 %t 10 | diff %t.first -
#include <cstdlib>

#include "../loops/fixture.h"

int main(int /*argc*/, char** argv) {
  const Csr a = stencil(200);
  const int n = a.rows, steps = std::atoi(argv[1]);
  Vec x = numbers(n, 1), y(n);
  double norm = 1;
#pragma sparse hold
  for (int step = 0; step < steps; ++step) {
    // Three borders, two ways, 200 doubles.
    // CHECK-DAG: dag: 6 messages, 9600 bytes, imbalance 1.0
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] = sum;
    }
    const double scale = 1 / std::sqrt(norm);
    norm = 0;
    // Each rank's double, and a byte of flags, reach the other three in two rounds.
    // CHECK-DAG: dense: 8 messages, 108 bytes, imbalance 1.0
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      x[i] = scale * y[i];
      norm += x[i] * x[i];
    }
  }
  std::printf("%a\n", norm);
}
