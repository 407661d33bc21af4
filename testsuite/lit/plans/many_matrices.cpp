// A program that solves one matrix after another, and frees each, does not grow.
// RUN: %qcxx -O2 %s -o %t && env OMP_NUM_THREADS=2 %t 8
// RUN: %if x86 %{ %qcxx -O2 --offload=x86-64 %s -o %t.device && env OMP_NUM_THREADS=2 %t.device 24 %}
// The report has a line for each, and so does grow.
// RUN: env QUARTET_REPORT=%t.report OMP_NUM_THREADS=2 %t 64
// RUN: grep -c '"packs":[1-9]' %t.report | FileCheck %s
// CHECK: {{^[1-3][0-9][0-9]$}}
#include <sys/resource.h>

#include <cstdlib>

#include "../loops/fixture.h"

long peak_kilobytes() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

void solve(int number) {
  Csr a = stencil(100 + number / 30);
  for (std::size_t j = 0; j < a.val.size(); ++j) a.val[j] += 1e-7 * static_cast<double>(j + number);
  const int n = a.rows - 330 + number;  // so that no two share a plan
  Vec x(a.rows, 1.0), y(a.rows);
  for (int step = 0; step < 50; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double s = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
      y[i] = s;
    }
  }
}

// The copies would take 130 MB. The argument is how many it may grow by.
int main(int, char** argv) {
  for (int number = 0; number < 30; ++number) solve(number);
  const long early = peak_kilobytes();
  for (int number = 30; number < 330; ++number) solve(number);
  std::printf("%ld kB, then %ld\n", early, peak_kilobytes());
  return peak_kilobytes() < early + 1024 * std::atol(argv[1]) ? 0 : 1;
}
