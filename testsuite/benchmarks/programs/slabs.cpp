// Conjugate gradients in a code with its own MPI. Each rank has a slab of the grid, and a plane of ghosts on
// either side of it.
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "algebra.h"

namespace programs {
namespace {

constexpr int kSide = 100, kPlane = kSide * kSide, kSteps = 400;

class Slab {
 public:
  explicit Slab(int stencil_points) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    a_ = diffusion({kSide, kSide, kSide / ranks_ + 2}, stencil_points, 0);
  }

  bool is_first() const { return rank_ == 0; }
  int size() const { return a_.rows(); }
  int end() const { return size() - kPlane; }

  void multiply(Vector& x, Vector& y) const {
    const int below = rank_ > 0 ? rank_ - 1 : MPI_PROC_NULL,
              above = rank_ + 1 < ranks_ ? rank_ + 1 : MPI_PROC_NULL;
    shift(&x[kPlane], below, &x[end()], above);
    shift(&x[end() - kPlane], above, x.data(), below);
#pragma sparse forall
    for (int i = kPlane; i < end(); ++i) {
      y[i] = 0;
      for (int j = a_.row[i]; j < a_.row[i + 1]; ++j) y[i] += a_.val[j] * x[a_.col[j]];
    }
  }

 private:
  static void shift(const double* sent, int to, double* received, int from) {
    MPI_Sendrecv(sent, kPlane, MPI_DOUBLE, to, 0, received, kPlane, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }

  int rank_ = 0, ranks_ = 1;
  Csr a_;
};

// One of the two has zeros for ghosts.
double global_dot(const Vector& x, const Vector& y) {
  double sum = dot(x, y);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

double solve(const Slab& slab) {
  Vector x(slab.size()), b(x.size()), p(x.size()), q(x.size());
  for (int i = kPlane; i < slab.end(); ++i) b[i] = 1 + i % 3;
  Vector r = b;
  double rho = 1;
  for (int step = 0; step < kSteps; ++step) {
    const double next_rho = global_dot(r, r);
    combine(1, r, next_rho / rho, p);
    rho = next_rho;
    slab.multiply(p, q);
    const double alpha = rho / global_dot(p, q);
    combine(alpha, p, 1, x);
    combine(-alpha, q, 1, r);
  }
  return global_dot(x, b);
}

}  // namespace
}  // namespace programs

// Takes the stencil's points.
int main(int argc, char** argv) {
  if (argc != 2) return 2;
  MPI_Init(&argc, &argv);
  const programs::Slab slab(std::atoi(argv[1]));
  const double energy = programs::solve(slab);
  if (slab.is_first()) std::printf("%.10e\n", energy);
  MPI_Finalize();
}
