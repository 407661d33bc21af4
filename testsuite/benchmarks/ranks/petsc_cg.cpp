// PETSc's KSPCG on an MPIAIJ matrix. The natural norm spares it a third reduction in each step. Assembling
// the matrix, which is a copy that Quartet needs no counterpart of, is left out of the time.
#define OMPI_SKIP_MPICXX
#include <petscksp.h>

#include "runtime/matrix/io/load.h"
#include "testsuite/benchmarks/ranks/solve.h"

namespace {

void check(PetscErrorCode error) {
  if (error != 0) MPI_Abort(PETSC_COMM_WORLD, error);
}

Mat assemble(const char* spec, quartet::matrix::Window window) {
  quartet::matrix::Arrays own;
  quartet::matrix::load(spec, quartet::Team(), quartet::matrix::Destination(own, window));
  const quartet::detail::Range rows = window.of(own.rows);
  const auto count = static_cast<PetscInt>(rows.size());
  Mat matrix = nullptr;
  check(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, count, count, own.rows, own.columns, own.row.data(),
                                  own.col.data(), own.val.data(), &matrix));
  return matrix;
}

double solve(Mat matrix, int steps) {
  Vec x = nullptr, b = nullptr;
  KSP solver = nullptr;
  PC preconditioner = nullptr;
  check(MatCreateVecs(matrix, &x, &b));
  check(VecSet(b, 1));
  check(KSPCreate(PETSC_COMM_WORLD, &solver));
  check(KSPSetOperators(solver, matrix, matrix));
  check(KSPSetType(solver, KSPCG));
  check(KSPGetPC(solver, &preconditioner));
  check(PCSetType(preconditioner, PCNONE));
  check(KSPSetNormType(solver, KSP_NORM_NATURAL));
  check(KSPSetTolerances(solver, 0, 0, PETSC_MAX_REAL, steps));
  check(KSPSolve(solver, b, x));
  PetscReal residual = 0;
  check(KSPGetResidualNorm(solver, &residual));
  return residual;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  check(PetscInitializeNoArguments());
  quartet::matrix::Window window;
  MPI_Comm_rank(PETSC_COMM_WORLD, &window.share);
  MPI_Comm_size(PETSC_COMM_WORLD, &window.shares);
  Mat matrix = assemble(argv[1], window);
  MPI_Barrier(PETSC_COMM_WORLD);
  quartet::bench::time_solve(argv, window.share == 0, [&](int steps) { return solve(matrix, steps); });
  return PetscFinalize();
}
