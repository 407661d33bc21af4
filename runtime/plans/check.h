// QUARTET_CHECK: compares a kernel's results with those of the plain loop.
#pragma once

#include <complex>
#include <vector>

#include "quartet/loop.h"
#include "runtime/support/parts.h"

namespace quartet::detail {

struct Checker {
 public:
  // Reads the matrix and the source, so make it before the loop runs.
  Checker(const Loop& loop, Cuts cuts, const Team& team);

  // Stops the program if the two totals differ by more than reassociation explains.
  void compare(long row, const CheckedRow& totals) const;
  // For a transposed product, which has no body: compares with the entries combined in the walk's order.
  void compare(long row, std::complex<double> by_kernel) const;

 private:
  struct RowFacts {
    std::complex<double> plain;
    double magnitude = 0;  // the sum of the terms'
    long terms = 0;
  };

  const Loop& loop_;
  long target_base_ = 0;
  std::vector<RowFacts> rows_;  // empty if the matrix cannot be inspected
};

}  // namespace quartet::detail
