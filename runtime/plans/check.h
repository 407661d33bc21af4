// QUARTET_CHECK: compares a kernel's results with those of the plain loop.
#pragma once

#include <complex>
#include <string>

#include "quartet/strip.h"
#include "runtime/plans/inspected_matrix.h"

namespace quartet::detail {

// How far two orders of one sum may differ.
struct Rounding {
  long terms = 0;
  double magnitude = 0;  // the sum of the terms'
  bool is_single = false;

  bool explains(double difference) const;
};

[[noreturn]] void report_disagreement(const Site& site, const std::string& where,
                                      std::complex<double> by_kernel, std::complex<double> as_written);

struct Checker {
 public:
  Checker(const Loop& loop, Partition partition, const Team& team)
      : loop_(loop), matrix_(loop, partition, team) {}

  // Both read the source, which must still be as the kernel saw it.
  // Stops the program if the two totals differ by more than reassociation explains.
  void compare(long row, const CheckedRow& totals) const;
  // For a scatter, which has no body: compares with the entries combined in the inspector's order.
  void compare(long row, std::complex<double> by_kernel) const;

  long first_ordinal() const { return loop_.first_ordinal; }

 private:
  struct RowFacts {
    std::complex<double> plain;
    double magnitude = 0;  // the sum of the terms'
    long terms = 0;
  };

  RowFacts facts_of(long row) const;
  RowFacts facts_of_general(long row, int total) const;

  const Loop& loop_;
  InspectedMatrix matrix_;
};

}  // namespace quartet::detail
