#include "algebra.h"

#include <algorithm>
#include <cmath>

namespace programs {

Csr diffusion(Grid grid, int stencil_points, double contrast) {
  Vector coefficient(grid.points());
  for (int i = 0; i < grid.points(); ++i) coefficient[i] = 1 + contrast * std::sin(i * 1e-3);
  Csr a;
  a.col.reserve(coefficient.size() * stencil_points);
  a.val.reserve(coefficient.size() * stencil_points);
  for (int i = 0; i < grid.points(); ++i) {
    const int x = i % grid.x, y = i / grid.x % grid.y, z = i / (grid.x * grid.y);
    std::size_t diagonal = 0;
    double sum = 0;
    for (int k = 0; k < 27; ++k) {
      const int dx = k % 3 - 1, dy = k / 3 % 3 - 1, dz = k / 9 - 1;
      if (stencil_points == 7 && dx * dx + dy * dy + dz * dz > 1) continue;
      const int c = i + dx + grid.x * (dy + grid.y * dz);
      const bool is_inside =
          std::min({x + dx, y + dy, z + dz}) >= 0 && x + dx < grid.x && y + dy < grid.y && z + dz < grid.z;
      const double weight = is_inside ? (coefficient[i] + coefficient[c]) / 2 : coefficient[i];
      sum += k == 13 ? 0 : weight;
      if (k == 13) diagonal = a.col.size();
      if (is_inside) a.col.push_back(c), a.val.push_back(-weight);
    }
    a.val[diagonal] = sum;
    a.row.push_back(static_cast<int>(a.col.size()));
  }
  return a;
}

std::vector<int> find_diagonal(const Csr& a) {
  std::vector<int> diagonal(a.rows());
  for (int i = 0; i < a.rows(); ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j)
      if (a.col[j] == i) diagonal[i] = j;
  return diagonal;
}

void multiply(const Csr& a, const Vector& x, Vector& y) {
#pragma sparse forall
#pragma omp parallel for
  for (int i = 0; i < a.rows(); ++i) {
    double sum = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
    y[i] = sum;
  }
}

void find_residual(const Csr& a, const Vector& x, const Vector& b, Vector& r) {
#pragma sparse forall
#pragma omp parallel for
  for (int i = 0; i < a.rows(); ++i) {
    double sum = b[i];
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum -= a.val[j] * x[a.col[j]];
    r[i] = sum;
  }
}

double dot(const Vector& x, const Vector& y) {
  double sum = 0;
#pragma sparse forall
#pragma omp parallel for reduction(+ : sum)
  for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * y[i];
  return sum;
}

double norm(const Vector& x) { return std::sqrt(dot(x, x)); }

void combine(double a, const Vector& x, double b, Vector& y) {
#pragma sparse forall
#pragma omp parallel for
  for (std::size_t i = 0; i < x.size(); ++i) y[i] = a * x[i] + b * y[i];
}

}  // namespace programs
