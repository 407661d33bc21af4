// Valgrind and ThreadSanitizer find nothing in a correct program, however its loops run.
// RUN: export OMP_NUM_THREADS=2 QUARTET_FORMAT=dag
// RUN: %qcxx %s -o %t && %t > %t.wanted
// RUN: valgrind -q --leak-check=full --show-possibly-lost=no %t 2>&1 | diff %t.wanted -
// RUN: %qcxx --cxx=%clangxx -fsanitize=thread %s -o %t.tsan
// RUN: export OMP_TOOL_LIBRARIES=%llvm/lib/libarcher.so TSAN_OPTIONS=ignore_noninstrumented_modules=1
// RUN: env QUARTET_REPORT=%t.report setarch -R %t.tsan 2>&1 | diff %t.wanted -
// RUN: grep -c '"threads":2' %t.report | grep -x 4
#include "../loops/fixture.h"

#define ENTRIES for (int j = a.row[i]; j < a.row[i + 1]; ++j)

int main() {
  const Csr a = stencil(300);
  Vec x = numbers(a.rows, 1), y(a.rows), z(a.rows);
  double total = 0;
#pragma sparse hold
  for (int step = 0; step < 2; ++step) {
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) ENTRIES y[i] += a.val[j] * x[a.col[j]];
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) ENTRIES z[a.col[j]] += a.val[j] * y[i];
#pragma sparse forall
    for (int i = 0; i < a.rows; ++i) {
      double s = z[i];
      ENTRIES s -= a.val[j] * x[a.col[j]];
      x[i] = bounded(s);
    }
#pragma omp parallel
    {
#pragma omp for reduction(+ : total)
#pragma sparse forall
      for (int i = 0; i < a.rows; ++i) total += x[i];
    }
  }
  digest("total", Vec{total});
}
