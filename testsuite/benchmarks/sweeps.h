// The jobs whose rows depend on earlier rows, and the ways of doing them.
#pragma once

#include <cstdint>
#include <vector>

#include "quartet/matrix.h"
#include "testsuite/benchmarks/benchmark.h"

namespace quartet::bench {

enum class Sweep : std::uint8_t {
  gauss_seidel,      // forward, then backward
  triangular_solve,  // with a lower triangle
};

// A x = b. Each row has one diagonal entry.
struct System {
  Matrix a;
  std::vector<double> diagonal, b, x;
};

// The same text with its directives, and with none.
void sweep_by_forall(Sweep kind, System& system);
void sweep_serially(Sweep kind, System& system);

// Defined if MKL was found. Its Gauss-Seidel needs a symmetric matrix.
void enter_mkl(Sweep kind, System& system, const Use& use);

}  // namespace quartet::bench
