// PETSc gets its parallelism from MPI, and the contenders must take turns in one process. So each thread does
// what a rank would: it multiplies its own block of rows, a sequential AIJ matrix. No halo is exchanged,
// which is in PETSc's favour.
#define OMPI_SKIP_MPICXX
#include <omp.h>
#include <petscmat.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <stdexcept>

#include "testsuite/benchmarks/peers/peers.h"

namespace quartet::bench {
namespace {

void check(PetscErrorCode error) {
  if (error != 0) throw std::runtime_error("PETSc failed with error " + std::to_string(error));
}

void initialise() {
  if (PetscInitializeCalled) return;
  // Open MPI would otherwise start a daemon.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  check(PetscInitializeNoArguments());
  check(PetscPopSignalHandler());
  std::atexit([] { PetscFinalize(); });
}

class RowBlock {
 public:
  RowBlock(const Operands& a, int first, int end) : row_(a.row + first, a.row + end + 1) {
    const int skipped = row_.front();
    for (PetscInt& bound : row_) bound -= skipped;
    // Assembly finds the runs of rows with equal columns, PETSc's inodes.
    check(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, end - first, a.columns, row_.data(), a.col + skipped,
                                    static_cast<double*>(a.val) + skipped, &entries_));
    // MAIJ applies a matrix to interlaced vectors, which is a block stored row by row.
    check(MatCreateMAIJ(entries_, a.width, &matrix_));
    check(
        VecCreateSeqWithArray(PETSC_COMM_SELF, a.width, a.columns * a.width, static_cast<double*>(a.x), &x_));
    check(VecCreateSeqWithArray(PETSC_COMM_SELF, a.width, (end - first) * a.width,
                                static_cast<double*>(a.y) + long{first} * a.width, &y_));
  }
  RowBlock(const RowBlock&) = delete;
  RowBlock& operator=(const RowBlock&) = delete;
  ~RowBlock() {
    VecDestroy(&x_);
    VecDestroy(&y_);
    MatDestroy(&matrix_);
    MatDestroy(&entries_);
  }

  PetscErrorCode multiply() const { return MatMult(matrix_, x_, y_); }

 private:
  std::vector<PetscInt> row_;
  Mat entries_ = nullptr, matrix_ = nullptr;
  Vec x_ = nullptr, y_ = nullptr;
};

void enter(const Operands& a, const Use& use) {
  initialise();
  const int threads = omp_get_max_threads();
  const auto first_row = [&](long block) {
    if (block == threads) return a.rows;
    return static_cast<int>(std::lower_bound(a.row, a.row + a.rows, a.entries() * block / threads) - a.row);
  };
  std::deque<RowBlock> blocks;
  for (int block = 0; block < threads; ++block)
    blocks.emplace_back(a, first_row(block), first_row(block + 1));
  use([&] {
    PetscErrorCode error = 0;
#pragma omp parallel for reduction(max : error)
    for (int block = 0; block < threads; ++block) error = std::max(error, blocks[block].multiply());
    check(error);
  });
}

}  // namespace

const Peer kPetsc = {.name = "PETSc", .enter = enter, .takes_only_double = true};

}  // namespace quartet::bench
