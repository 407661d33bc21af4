#include <rsb.h>

#include <memory>
#include <stdexcept>

#include "testsuite/benchmarks/product.h"

namespace quartet::bench {
namespace {

// Bounds the autotuner, which builds a new matrix in each round.
constexpr int kTuningRounds = 2;
constexpr double kTuningSeconds = 0.02;

void check(rsb_err_t error) {
  if (error != RSB_ERR_NO_ERROR)
    throw std::runtime_error("librsb failed with error " + std::to_string(error));
}

void enter(const Matrix& a, bool is_triangle, const double* x, double* y, const Use& use) {
  static const rsb_err_t initialised = rsb_lib_init(RSB_NULL_INIT_OPTIONS);
  check(initialised);
  const rsb_flags_t flags = RSB_FLAG_DEFAULT_RSB_MATRIX_FLAGS | RSB_FLAG_DUPLICATES_SUM |
                            (is_triangle ? RSB_FLAG_LOWER_SYMMETRIC : RSB_FLAG_NOFLAGS);
  rsb_err_t error = RSB_ERR_NO_ERROR;
  rsb_mtx_t* matrix =
      rsb_mtx_alloc_from_csr_const(a.val.data(), a.row.data(), a.col.data(), a.entries(),
                                   RSB_NUMERICAL_TYPE_DOUBLE, a.rows, a.columns, 1, 1, flags, &error);
  check(error);
  const double one = 1;
  const double zero = 0;
  error = rsb_tune_spmm(&matrix, nullptr, nullptr, kTuningRounds, kTuningSeconds, RSB_TRANSPOSITION_N, &one,
                        nullptr, 1, RSB_FLAG_WANT_COLUMN_MAJOR_ORDER, x, a.columns, &zero, y, a.rows);
  const std::unique_ptr<rsb_mtx_t, decltype(&rsb_mtx_free)> owner(matrix, rsb_mtx_free);
  check(error);
  use([&] { check(rsb_spmv(RSB_TRANSPOSITION_N, &one, matrix, x, 1, &zero, y, 1)); });
}

}  // namespace

const Peer kLibrsb = {"librsb", enter, true};

}  // namespace quartet::bench
