#pragma once

#include "algebra.h"

namespace programs {

// A V-cycle on grids that halve, with symmetric Gauss-Seidel on each.
class Cycle {
 public:
  Cycle(Grid finest, int stencil_points, double contrast);

  const Csr& matrix() const { return levels_[0].a; }
  void apply(const Vector& b, Vector& x, std::size_t level = 0);

 private:
  struct Level {
    Csr a, restriction;
    std::vector<int> parent;
    Vector residual, coarse_b, coarse_x;
  };

  std::vector<Level> levels_;
};

}  // namespace programs
