// Conjugate gradients with a symmetric Gauss-Seidel preconditioner. The iteration is here, and its loops are
// in another file. Build it with: quartet-c++ -O2 main.cpp kernels.cpp
#include "kernels.h"

namespace {

constexpr double kTolerance = 1e-8;
constexpr int kMaxSteps = 1000;

bool preconditioned_cg(const Matrix& a) {
  require_square(a);
  const Vector b(a.rows, 1);
  Vector x(a.rows, 0), r = b, z(a.rows), p(a.rows, 0), q(a.rows);
  const double goal = kTolerance * kTolerance * dot(b, b);
  double previous_rho = 1;

  int step = 0;
  for (; step < kMaxSteps && dot(r, r) > goal; ++step) {
    symmetric_gauss_seidel(a, r, z);
    const double rho = dot(r, z);
    combine(1, z, rho / previous_rho, p);
    previous_rho = rho;

    multiply(a, p, q);
    const double alpha = rho / dot(p, q);
    combine(alpha, p, 1, x);
    combine(-alpha, q, 1, r);
  }
  std::printf("%d steps\n", step);
  return solves(a, x, b, kTolerance);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "stencil27:50", preconditioned_cg); }
