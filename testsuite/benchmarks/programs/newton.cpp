// Newton's method for diffusion with a cubic reaction. The Jacobian and its ILU get new values in each step.
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "krylov.h"

// Takes the stencil's points, and `gmres` or `bicgstab`.
int main(int argc, char** argv) {
  using namespace programs;
  constexpr int kNewtonSteps = 8, kKrylovSteps = 30;
  constexpr double kReaction = 1e-5;
  if (argc != 3) return 2;
  const auto solve = std::string_view(argv[2]) == "gmres" ? gmres : bicgstab;
  const Csr linear = diffusion({80, 80, 80}, std::atoi(argv[1]), 0.5);
  const std::vector<int> diagonal = find_diagonal(linear);
  Csr jacobian = linear;
  Ilu ilu(linear);
  const Vector source(linear.rows(), 1);
  Vector u(source.size()), residual(source.size());
  for (int step = 0; step < kNewtonSteps; ++step) {
    find_residual(linear, u, source, residual);
    for (int i = 0; i < linear.rows(); ++i) {
      residual[i] += 0.1 * step - kReaction * u[i] * u[i] * u[i];
      jacobian.val[diagonal[i]] = linear.val[diagonal[i]] + 3 * kReaction * u[i] * u[i];
    }
    ilu.factorise(jacobian);
    combine(1, solve(jacobian, ilu, residual, kKrylovSteps), 1, u);
  }
  std::printf("%.10e\n", norm(u));
}
