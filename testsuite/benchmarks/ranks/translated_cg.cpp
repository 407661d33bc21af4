// Built once for threads and once with --mpi.
#include <quartet/matrix.h>

#include <cmath>

#include "testsuite/benchmarks/joined_cg.h"
#include "testsuite/benchmarks/ranks/solve.h"

namespace {

double solve(const quartet::Matrix& a, int steps) {
  const int n = a.rows;
  quartet::Vector<double> x(n), r(n, 1), p(n, 1), q(n);
  return std::sqrt(quartet::bench::take_cg_steps(a, steps, n, x, r, p, q));
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const quartet::Matrix a = quartet::load_matrix(argv[1]);
  quartet::bench::time_solve(argv, true, [&](int steps) { return solve(a, steps); });
}
