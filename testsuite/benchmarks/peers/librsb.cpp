#include <rsb.h>

#include <memory>
#include <stdexcept>

#include "testsuite/benchmarks/peers/peers.h"

namespace quartet::bench {
namespace {

// Bounds the autotuner, which builds a new matrix in each round.
constexpr int kTuningRounds = 2;
constexpr double kTuningSeconds = 0.02;

void check(rsb_err_t error) {
  if (error != RSB_ERR_NO_ERROR)
    throw std::runtime_error("librsb failed with error " + std::to_string(error));
}

rsb_type_t type_of(Scalar scalar) {
  if (scalar == Scalar::float32) return RSB_NUMERICAL_TYPE_FLOAT;
  return scalar == Scalar::float64 ? RSB_NUMERICAL_TYPE_DOUBLE : RSB_NUMERICAL_TYPE_DOUBLE_COMPLEX;
}

void enter(const Operands& a, const Use& use) {
  static const rsb_err_t initialised = rsb_lib_init(RSB_NULL_INIT_OPTIONS);
  check(initialised);
  const rsb_flags_t flags = RSB_FLAG_DEFAULT_RSB_MATRIX_FLAGS | RSB_FLAG_DUPLICATES_SUM |
                            (a.is_triangle ? RSB_FLAG_LOWER_SYMMETRIC : RSB_FLAG_NOFLAGS);
  rsb_err_t error = RSB_ERR_NO_ERROR;
  rsb_mtx_t* matrix = rsb_mtx_alloc_from_csr_const(a.val, a.row, a.col, a.entries(), type_of(a.scalar),
                                                   a.rows, a.columns, 1, 1, flags, &error);
  check(error);
  visit_arrays(a, [&]<class T>(const T* /*val*/, const T* x, T* y) {
    const T one = 1, zero = 0;
    const bool is_block = a.width > 1;
    const rsb_flags_t order = is_block ? RSB_FLAG_WANT_ROW_MAJOR_ORDER : RSB_FLAG_WANT_COLUMN_MAJOR_ORDER;
    error = rsb_tune_spmm(&matrix, nullptr, nullptr, kTuningRounds, kTuningSeconds, RSB_TRANSPOSITION_N, &one,
                          nullptr, a.width, order, x, is_block ? a.width : a.columns, &zero, y,
                          is_block ? a.width : a.rows);
    const std::unique_ptr<rsb_mtx_t, decltype(&rsb_mtx_free)> owner(matrix, rsb_mtx_free);
    check(error);
    use([&] {
      check(is_block
                ? rsb_spmm(RSB_TRANSPOSITION_N, &one, matrix, a.width, order, x, a.width, &zero, y, a.width)
                : rsb_spmv(RSB_TRANSPOSITION_N, &one, matrix, x, 1, &zero, y, 1));
    });
  });
}

}  // namespace

const Peer kLibrsb = {.name = "librsb", .enter = enter, .takes_triangle = true};

}  // namespace quartet::bench
