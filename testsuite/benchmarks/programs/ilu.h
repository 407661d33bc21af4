#pragma once

#include "algebra.h"

namespace programs {

// An incomplete LU factorisation with no fill, kept in one copy of the matrix.
class Ilu {
 public:
  explicit Ilu(const Csr& pattern) : lu_(pattern), diagonal_(find_diagonal(pattern)) {}

  void factorise(const Csr& a);
  void solve(const Vector& b, Vector& x) const;

 private:
  Csr lu_;
  std::vector<int> diagonal_;
};

}  // namespace programs
