#include "krylov.h"

#include <cmath>

namespace programs {

Vector gmres(const Csr& a, const Ilu& ilu, const Vector& b, int steps) {
  static std::vector<Vector> basis;
  basis.resize(steps + 1, Vector(b.size()));
  std::vector<Vector> hessenberg(steps, Vector(steps + 1));  // by columns
  Vector cosine(steps), sine(steps), reduced(steps + 1), z(b.size()), sum(b.size());
  reduced[0] = norm(b);
  combine(1 / reduced[0], b, 0, basis[0]);
  const auto rotate = [&](Vector& column, int k) {
    const double upper = column[k], lower = column[k + 1];
    column[k] = cosine[k] * upper + sine[k] * lower;
    column[k + 1] = cosine[k] * lower - sine[k] * upper;
  };
  for (int k = 0; k < steps; ++k) {
    Vector &w = basis[k + 1], &h = hessenberg[k];
    ilu.solve(basis[k], z);
    multiply(a, z, w);
    for (int i = 0; i <= k; ++i) {
      h[i] = dot(w, basis[i]);
      combine(-h[i], basis[i], 1, w);
    }
    h[k + 1] = norm(w);
    combine(0, z, 1 / h[k + 1], w);
    for (int i = 0; i < k; ++i) rotate(h, i);
    cosine[k] = h[k] / std::hypot(h[k], h[k + 1]);
    sine[k] = h[k + 1] / std::hypot(h[k], h[k + 1]);
    rotate(h, k);
    rotate(reduced, k);
  }
  for (int k = steps - 1; k >= 0; --k) {
    const double weight = reduced[k] / hessenberg[k][k];
    for (int i = 0; i < k; ++i) reduced[i] -= weight * hessenberg[k][i];
    combine(weight, basis[k], 1, sum);
  }
  ilu.solve(sum, z);
  return z;
}

Vector bicgstab(const Csr& a, const Ilu& ilu, const Vector& b, int steps) {
  Vector x(b.size()), r = b, p(b.size()), v(b.size()), z(b.size()), t(b.size());
  double rho = 1, alpha = 1, omega = 1;
  for (int step = 0; step < steps; ++step) {
    const double next_rho = dot(b, r);
    combine(-omega, v, 1, p);
    combine(1, r, next_rho / rho * alpha / omega, p);
    rho = next_rho;
    ilu.solve(p, z);
    multiply(a, z, v);
    alpha = rho / dot(b, v);
    combine(alpha, z, 1, x);
    combine(-alpha, v, 1, r);
    ilu.solve(r, z);
    multiply(a, z, t);
    omega = dot(t, r) / dot(t, t);
    combine(omega, z, 1, x);
    combine(-omega, t, 1, r);
  }
  return x;
}

}  // namespace programs
