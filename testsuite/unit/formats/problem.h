// A matrix, a source vector and the plain loop's results, for checking a format against.
#pragma once

#include <memory>
#include <vector>

#include "gtest/gtest.h"
#include "runtime/formats/format.h"
#include "testsuite/unit/formats/shapes.h"

namespace quartet::test {

// All are chosen so that sums are exact in any order. Results can then be compared bit for bit.
enum class Values : std::uint8_t {
  absent,
  same,
  few,
  integers,
  fractions,  // too long for a float, where the scalar is a double
  special,    // zeros of both signs, infinities and NaNs, in the source too; symmetric as well
  symmetric,  // integers that depend only on row + column
};
inline constexpr Values kAllValues[] = {Values::absent,   Values::same,      Values::few,
                                        Values::integers, Values::fractions, Values::special};

struct Arithmetic {
  Scalar scalar;
  Semiring semiring;
};

std::vector<Arithmetic> supported_algebras(const formats::Format& format);

class Problem {
 public:
  // The pattern must outlive the problem.
  static std::unique_ptr<Problem> make(const Pattern& pattern, Scalar scalar, Semiring semiring,
                                       Values values);
  virtual ~Problem() = default;

  virtual formats::MatrixView view() const = 0;
  // Whether the copy's strips cover the rows, and give the plain loop's results and write nothing else.
  virtual testing::AssertionResult is_solved_by(const formats::Packed& packed) const = 0;
  // Whether the format's flat copy gives them too.
  virtual testing::AssertionResult is_solved_by_flat(const formats::Format& format,
                                                     const Team& team) const = 0;
};

}  // namespace quartet::test
