// Ranks that diverge, and an error on one of them, end the job with one message.
// RUN: %qcxx --mpi -O1 %s -o %t
// DEFINE: %{one} = FileCheck %s --implicit-check-not='quartet: error'
// RUN: %mpirun 3 %t none | grep -c 'sum' | grep -x 1
// RUN: %mpirun 1 env QUARTET_ORIGINAL=1 %t none : -n 2 env QUARTET_FORMAT=none %t none | grep 'sum'
// RUN: not %mpirun 3 %t steps 2>&1 | %{one} --check-prefix=STEPS
// RUN: not %mpirun 2 %t bounds 2>&1 | %{one} --check-prefix=BOUNDS
// RUN: not %mpirun 4 %t scalar 2>&1 | %{one} --check-prefix=SCALAR
// RUN: not %mpirun 3 %t matrix 2>&1 | %{one} --check-prefix=MATRIX
// RUN: not %mpirun 2 %t vector 2>&1 | %{one} --check-prefix=VECTOR
// RUN: not %mpirun 2 %t fetch 2>&1 | %{one} --check-prefix=FETCH
// RUN: not %mpirun 6 %t exit 2>&1 | %{one} --check-prefix=EXIT
// RUN: not %mpirun 2 %t status 2>&1 | %{one} --check-prefix=STATUS
// RUN: not %mpirun 2 %t abort 2>&1 | FileCheck %s --check-prefix=ABORT
// RUN: not %mpirun 2 %t crash 2>&1 | grep 'before the crash'
// RUN: not env QUARTET_FORMAT=none %mpirun 3 %t none 2>&1 | %{one} --check-prefix=SETTING
// SETTING: quartet: error: QUARTET_FORMAT is 'none'
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "../loops/fixture.h"

int main(int /*argc*/, char** argv) {
  // The translator would allow for what it saw to come from quartet::is_root().
  const char* const rank = std::getenv("OMPI_COMM_WORLD_RANK");
  const bool is_first = (rank ? rank : std::getenv("PMI_RANK")) == std::string("0");
  const auto strays = [&](const char* how) { return !is_first && argv[1] == std::string(how); };
  Csr a = stencil(30);
  // MATRIX: quartet: error: the ranks have diverged: at the loop at {{.*}}failures.cpp:[[#]], ranks [[#]] and
  // MATRIX-SAME: differ in its matrix
  if (strays("matrix")) a.val[4000] = 3;
  // VECTOR: quartet: error: the ranks have diverged: {{.*}} differ in the arrays that it reads
  Vec x = numbers(a.rows, strays("vector") ? 1 : 2), y(a.rows);
  // BOUNDS: quartet: error: the ranks have diverged: at the loop at {{.*}} 0 and 1 differ in its bounds
  const int n = a.rows - strays("bounds");
  // SCALAR: quartet: error: the ranks have diverged: {{.*}} differ in the scalars that it reads
  const double scale = strays("scalar") ? 0.25 : 0.125;
  // STEPS: quartet: error: the ranks have diverged: rank 0 has come to the loop at {{.*}}, but rank [[#]] to
  const int steps = strays("steps") ? 4 : 5;
  // FETCH: quartet: error: the ranks have diverged: at code outside foralls {{.*}} differ in what they use
  const double* const shown = strays("fetch") ? y.data() : x.data();

  double sum = 0;
#pragma sparse hold
  for (int step = 0; step < steps; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
#pragma sparse forall
    for (int i = 0; i < n; ++i) x[i] = scale * y[i];
    if (step == 2) std::printf("%g\n", shown[n / 2]);
  }

  // EXIT: quartet: error: the ranks have diverged: {{.*}} to the end of the program
  // EXIT-NEXT: no such file
  if (strays("exit")) {
    std::fputs("no such file\n", stderr);
    std::exit(3);
  }
  // ABORT: what(): thrown on one rank
  if (strays("abort")) throw std::runtime_error("thrown on one rank");
  if (strays("crash")) {
    std::fputs("before the crash\n", stderr);
    std::raise(SIGSEGV);
  }
#pragma sparse forall
  for (int i = 0; i < n; ++i) sum += x[i];
  std::printf("sum %g\n", sum);
  // STATUS: quartet: error: rank 1 has ended with status 7
  return strays("status") ? 7 : 0;
}
