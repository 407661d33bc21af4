// Generated matrices, for tests of what a format makes of regular structure.
#pragma once

#include <string>

#include "gtest/gtest.h"
#include "runtime/matrix/product_view.h"

namespace quartet::test {

class Generated {
 public:
  explicit Generated(Matrix made) : matrix(std::move(made)), product_(matrix) {}
  explicit Generated(const std::string& spec) : Generated(load_matrix(spec)) {}

  formats::MatrixView view() const { return product_.view(); }
  double csr_bytes() const { return static_cast<double>(matrix::csr_bytes(matrix)); }
  double bytes_per_entry(const formats::Packed& packed) const {
    return static_cast<double>(packed.bytes()) / matrix.entries();
  }
  // Whether the copy gives the plain loop's results, but for rounding.
  testing::AssertionResult is_solved_by(const formats::Packed& packed) const;

  // Its columns and values may be changed in place.
  Matrix matrix;

 private:
  matrix::ProductView product_;
};

// The format that `auto` takes for a generated matrix on two threads.
std::string_view chosen_format(const std::string& spec);

}  // namespace quartet::test
