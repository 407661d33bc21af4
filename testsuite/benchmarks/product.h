// The job y = A x in double, and the ways of doing it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "quartet/matrix.h"
#include "testsuite/benchmarks/race.h"

namespace quartet::bench {

class Product {
 public:
  explicit Product(Matrix matrix);

  // Compares y with the plain serial loop's.
  Verifier verifier();

  const Matrix a;
  // With the diagonal; present if A is symmetric to the bit.
  const std::optional<Matrix> lower_triangle;
  std::vector<double> x;
  std::vector<double> y;

 private:
  std::vector<double> expected_;
  std::vector<double> tolerance_;
};

// Another library. It runs on `matrix`, which is A or, if `is_triangle`, A's lower triangle.
struct Peer {
  const char* name;
  void (*enter)(const Matrix& matrix, bool is_triangle, const double* x, double* y, const Use& use);
  bool takes_triangle;
};

extern const Peer kEigen;
extern const Peer kLibrsb;
extern const Peer kMkl;

// Plain OpenMP, then those of the above that were found when building.
std::vector<Peer> peers();

// Translated code. Each held contender has its own copy of A, so that its hold covers no other.
Contender unheld(Product& product);
Contender held_in_auto(Product& product);
Contender held_in_dag(Product& product);
Contender held_in_hcoo(Product& product);
Contender held_in_qts(Product& product);
Contender held_in_regu2d(Product& product);

}  // namespace quartet::bench
