// Whole solvers, and the ways of running them. Each call does its own set-up, and leaves its answer in `x`.
#pragma once

#include <limits>
#include <vector>

#include "quartet/matrix.h"
#include "testsuite/benchmarks/benchmark.h"

namespace quartet::bench {

using Vector = std::vector<double>;

inline constexpr double kDamping = 0.85;
// Of the sum of the changes in rank.
inline constexpr double kRankTolerance = 1e-14;

// Conjugate gradients for A x = b, from x = 0.
struct LinearSystem {
  Matrix a;
  Vector b;
  int steps;
};

// Row i lists the pages that link to page i. A page with no links shares its rank among all.
struct Web {
  Matrix links;
  Vector out_degree;
  int most_steps;
};

// An entry (i, c) is an edge from i to c. Each round relaxes all edges. When one changes nothing, the search
// for the next goal begins; the answer is that of the last round.
struct Network {
  Matrix edges;
  int rounds;

  // The distances with which a search begins. Its goal is the end of some edge.
  void start(int round, Vector& x) const {
    x.assign(edges.rows, std::numeric_limits<double>::infinity());
    x[edges.col[static_cast<long>(edges.entries()) * round / rounds]] = 0;
  }
};

// Translated code.
void solve_by_forall(const LinearSystem& system, Vector& x);
void solve_by_forall(const Web& web, Vector& x);
void solve_by_forall(const Network& network, Vector& x);

void solve_by_openmp(const LinearSystem& system, Vector& x);
void solve_by_openmp(const Web& web, Vector& x);
void solve_by_openmp(const Network& network, Vector& x);

// Each is defined if its library was found. What is done before the run is returned is not timed: MKL is
// tried with each of its options, and GraphBLAS gets the matrix in its own form.
Run mkl_solver(const LinearSystem& system, Vector& x);
Run graphblas_solver(const Web& web, Vector& x);
Run graphblas_solver(const Network& network, Vector& x);

}  // namespace quartet::bench
