#include <mkl_spblas.h>

#include <memory>
#include <stdexcept>

#include "testsuite/benchmarks/product.h"

namespace quartet::bench {
namespace {

// So many that any optimisation is worth its time.
constexpr int kExpectedCalls = 1'000'000;

void check(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS)
    throw std::runtime_error("MKL failed with status " + std::to_string(status));
}

void enter(const Matrix& a, bool is_triangle, const double* x, double* y, const Use& use) {
  // MKL takes these as writable, and leaves them as they are.
  auto& arrays = const_cast<Matrix&>(a);
  sparse_matrix_t matrix = nullptr;
  check(mkl_sparse_d_create_csr(&matrix, SPARSE_INDEX_BASE_ZERO, a.rows, a.columns, arrays.row.data(),
                                arrays.row.data() + 1, arrays.col.data(), arrays.val.data()));
  const std::unique_ptr<sparse_matrix, decltype(&mkl_sparse_destroy)> owner(matrix, mkl_sparse_destroy);
  const matrix_descr form = {is_triangle ? SPARSE_MATRIX_TYPE_SYMMETRIC : SPARSE_MATRIX_TYPE_GENERAL,
                             SPARSE_FILL_MODE_LOWER, SPARSE_DIAG_NON_UNIT};
  check(mkl_sparse_set_mv_hint(matrix, SPARSE_OPERATION_NON_TRANSPOSE, form, kExpectedCalls));
  check(mkl_sparse_set_memory_hint(matrix, SPARSE_MEMORY_AGGRESSIVE));
  check(mkl_sparse_optimize(matrix));
  use([&] { check(mkl_sparse_d_mv(SPARSE_OPERATION_NON_TRANSPOSE, 1, matrix, form, x, 0, y)); });
}

}  // namespace

const Peer kMkl = {"MKL", enter, true};

}  // namespace quartet::bench
