// The programs of the 'ranks' suite. Each takes a matrix and a number of steps, runs that many steps of
// conjugate gradients from x = 0 with b = 1, and prints its seconds and the norm of the residual.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace quartet::bench {

// `solve(steps)` starts from the matrix as it was loaded, and returns that norm.
template <class Solve>
void time_solve(char** argv, bool prints, const Solve& solve) {
  const auto start = std::chrono::steady_clock::now();
  const double residual = solve(std::atoi(argv[2]));
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (prints) std::printf("%.6f %.17g\n", taken.count(), residual);
}

}  // namespace quartet::bench
