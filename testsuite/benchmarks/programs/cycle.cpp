#include "cycle.h"

#include <algorithm>

namespace programs {
namespace {

constexpr int kCoarsestSide = 6;

void relax(const Csr& a, const Vector& b, Vector& x, int first, int step) {
  const int end = first + step * a.rows();
#pragma sparse forall
  for (int i = first; i != end; i += step) {
    double sum = b[i], diagonal = 1;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) {
      if (a.col[j] == i)
        diagonal = a.val[j];
      else
        sum -= a.val[j] * x[a.col[j]];
    }
    x[i] = sum / diagonal;
  }
}

Csr children_of(Grid fine, Grid coarse, std::vector<int>& parent) {
  Csr children;
  parent.resize(fine.points());
  for (int i = 0; i < coarse.points(); ++i) {
    const int corner =
        2 * (i % coarse.x + fine.x * (i / coarse.x % coarse.y + fine.y * (i / coarse.x / coarse.y)));
    for (int k = 0; k < 8; ++k) {
      children.col.push_back(corner + k % 2 + fine.x * (k / 2 % 2 + fine.y * (k / 4)));
      children.val.push_back(0.25);
      parent[children.col.back()] = i;
    }
    children.row.push_back(static_cast<int>(children.col.size()));
  }
  return children;
}

}  // namespace

Cycle::Cycle(Grid finest, int stencil_points, double contrast) {
  for (Grid grid = finest;; grid = {grid.x / 2, grid.y / 2, grid.z / 2}) {
    Level& level = levels_.emplace_back();
    level.a = diffusion(grid, stencil_points, contrast);
    if (grid.x <= kCoarsestSide) return;
    level.restriction = children_of(grid, {grid.x / 2, grid.y / 2, grid.z / 2}, level.parent);
    level.residual.resize(grid.points());
    level.coarse_b = level.coarse_x = Vector(level.restriction.rows());
  }
}

void Cycle::apply(const Vector& b, Vector& x, std::size_t level) {
  Level& own = levels_[level];
  std::fill(x.begin(), x.end(), 0);
  relax(own.a, b, x, 0, 1);
  if (level + 1 < levels_.size()) {
    find_residual(own.a, x, b, own.residual);
    multiply(own.restriction, own.residual, own.coarse_b);
    apply(own.coarse_b, own.coarse_x, level + 1);
#pragma sparse forall
#pragma omp parallel for
    for (int i = 0; i < own.a.rows(); ++i) x[i] += own.coarse_x[own.parent[i]];
  }
  relax(own.a, b, x, own.a.rows() - 1, -1);
}

}  // namespace programs
