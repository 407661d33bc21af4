#pragma once

#include "testsuite/unit/engine/loops.h"

namespace quartet::test {

// Two matrices, which are packed as soon as a format may be.
class Planned : public Engine {
 protected:
  Planned() { detail::settings().format = "regu2d"; }

  void run(const Csr& a, int runs = 1) const {
    Vec y(a.rows), expected(a.rows);
    plain_product(a, x_.data(), expected.data());
    for (int k = 0; k < runs; ++k) {
      product(a, x_.data(), y.data());
      ASSERT_TRUE(same(y, expected));
    }
  }

  Csr a_ = stencil(16), b_ = irregular(4096, 1);
  const Vec x_ = numbers(4096, 1);
};

}  // namespace quartet::test
