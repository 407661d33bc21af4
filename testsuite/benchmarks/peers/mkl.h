// MKL, for the suites that compare with it.
#pragma once

#include <complex>
#define MKL_Complex16 std::complex<double>
#include <mkl_spblas.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>

namespace quartet::bench::mkl {

// So many that any optimisation is worth its time.
inline constexpr int kExpectedCalls = 1'000'000;
inline constexpr sparse_operation_t kPlain = SPARSE_OPERATION_NON_TRANSPOSE;

using Handle = std::unique_ptr<sparse_matrix, decltype(&mkl_sparse_destroy)>;

inline void check(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS)
    throw std::runtime_error("MKL failed with status " + std::to_string(status));
}

template <class T, class Single, class Double, class DoubleComplex>
auto by_type(Single single, Double real, DoubleComplex complex) {
  return std::get<std::is_same_v<T, float>    ? 0
                  : std::is_same_v<T, double> ? 1
                                              : 2>(std::tuple(single, real, complex));
}

constexpr matrix_descr lower(sparse_matrix_type_t type) {
  return {type, SPARSE_FILL_MODE_LOWER, SPARSE_DIAG_NON_UNIT};
}

// `hint(matrix)` tells MKL which call to optimise for.
template <class T, class Hint>
Handle optimised(int rows, int columns, int* row, int* col, T* val, const Hint& hint) {
  const auto create = by_type<T>(mkl_sparse_s_create_csr, mkl_sparse_d_create_csr, mkl_sparse_z_create_csr);
  sparse_matrix_t matrix = nullptr;
  check(create(&matrix, SPARSE_INDEX_BASE_ZERO, rows, columns, row, row + 1, col, val));
  Handle handle(matrix, mkl_sparse_destroy);
  check(hint(matrix));
  check(mkl_sparse_set_memory_hint(matrix, SPARSE_MEMORY_AGGRESSIVE));
  check(mkl_sparse_optimize(matrix));
  return handle;
}

}  // namespace quartet::bench::mkl
