// Time steps of a diffusion problem, each solved by conjugate gradients with a multigrid preconditioner.
#include <cstdio>
#include <cstdlib>

#include "cycle.h"

namespace programs {
namespace {

constexpr int kTimeSteps = 8, kIterations = 15;

void solve(Cycle& cycle, const Vector& b, Vector& x) {
  Vector r(b.size()), z(b.size()), p(b.size()), q(b.size());
  find_residual(cycle.matrix(), x, b, r);
  double rho = 1;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    cycle.apply(r, z);
    const double next_rho = dot(r, z);
    combine(1, z, next_rho / rho, p);
    rho = next_rho;
    multiply(cycle.matrix(), p, q);
    const double alpha = rho / dot(p, q);
    combine(alpha, p, 1, x);
    combine(-alpha, q, 1, r);
  }
}

}  // namespace
}  // namespace programs

// Takes the stencil's points, and the coefficient's contrast.
int main(int argc, char** argv) {
  using namespace programs;
  if (argc != 3) return 2;
  Cycle cycle({96, 96, 96}, std::atoi(argv[1]), std::atof(argv[2]));
  Vector b(cycle.matrix().rows(), 1), x(b.size());
  for (int step = 0; step < kTimeSteps; ++step) {
    solve(cycle, b, x);
    combine(1e-3, x, 0.9, b);
  }
  std::printf("%.10e\n", norm(x));
}
