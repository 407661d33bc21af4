// The vectors and matrices of the whole programs. As in most codes, each operation is a function in another
// source than the solver that calls it.
#pragma once

#include <vector>

namespace programs {

using Vector = std::vector<double>;

struct Csr {
  std::vector<int> row = {0}, col;
  Vector val;

  int rows() const { return static_cast<int>(row.size()) - 1; }
};

// Points are numbered along x, then y, then z.
struct Grid {
  int x = 0, y = 0, z = 0;

  int points() const { return x * y * z; }
};

// Diffusion on 7 or 27 points, with a coefficient that varies smoothly by the `contrast`. Columns are sorted.
Csr diffusion(Grid grid, int stencil_points, double contrast);
// The position of each row's diagonal entry.
std::vector<int> find_diagonal(const Csr& a);

void multiply(const Csr& a, const Vector& x, Vector& y);
void find_residual(const Csr& a, const Vector& x, const Vector& b, Vector& r);
double dot(const Vector& x, const Vector& y);
double norm(const Vector& x);
// y = a x + b y
void combine(double a, const Vector& x, double b, Vector& y);

}  // namespace programs
