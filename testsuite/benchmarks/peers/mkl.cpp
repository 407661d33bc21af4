#include <complex>
#define MKL_Complex16 std::complex<double>
#include <mkl_spblas.h>

#include <memory>
#include <stdexcept>
#include <tuple>

#include "testsuite/benchmarks/peers/peers.h"
#include "testsuite/benchmarks/sweeps.h"

namespace quartet::bench {
namespace {

// So many that any optimisation is worth its time.
constexpr int kExpectedCalls = 1'000'000;
constexpr sparse_operation_t kPlain = SPARSE_OPERATION_NON_TRANSPOSE;

using Handle = std::unique_ptr<sparse_matrix, decltype(&mkl_sparse_destroy)>;

void check(sparse_status_t status) {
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

void enter(const Operands& a, const Use& use) {
  const matrix_descr form = lower(a.is_triangle ? SPARSE_MATRIX_TYPE_SYMMETRIC : SPARSE_MATRIX_TYPE_GENERAL);
  visit_arrays(a, [&]<class T>(T* val, const T* x, T* y) {
    const Handle handle = optimised(a.rows, a.columns, a.row, a.col, val, [&](sparse_matrix_t matrix) {
      if (a.width == 1) return mkl_sparse_set_mv_hint(matrix, kPlain, form, kExpectedCalls);
      return mkl_sparse_set_mm_hint(matrix, kPlain, form, SPARSE_LAYOUT_ROW_MAJOR, a.width, kExpectedCalls);
    });
    const auto by_vector = by_type<T>(mkl_sparse_s_mv, mkl_sparse_d_mv, mkl_sparse_z_mv);
    const auto by_block = by_type<T>(mkl_sparse_s_mm, mkl_sparse_d_mm, mkl_sparse_z_mm);
    use([&] {
      check(a.width == 1 ? by_vector(kPlain, 1, handle.get(), form, x, 0, y)
                         : by_block(kPlain, 1, handle.get(), form, SPARSE_LAYOUT_ROW_MAJOR, x, a.width,
                                    a.width, 0, y, a.width));
    });
  });
}

}  // namespace

const Peer kMkl = {.name = "MKL", .enter = enter, .takes_triangle = true};

void enter_mkl(Sweep kind, System& system, const Use& use) {
  const bool solves = kind == Sweep::triangular_solve;
  const matrix_descr form = lower(solves ? SPARSE_MATRIX_TYPE_TRIANGULAR : SPARSE_MATRIX_TYPE_SYMMETRIC);
  Matrix& a = system.a;
  const Handle handle =
      optimised(a.rows, a.columns, a.row.data(), a.col.data(), a.val.data(), [&](sparse_matrix_t matrix) {
        return (solves ? mkl_sparse_set_sv_hint : mkl_sparse_set_symgs_hint)(matrix, kPlain, form,
                                                                             kExpectedCalls);
      });
  use([&] {
    check(solves ? mkl_sparse_d_trsv(kPlain, 1, handle.get(), form, system.b.data(), system.x.data())
                 : mkl_sparse_d_symgs(kPlain, handle.get(), form, 1, system.b.data(), system.x.data()));
  });
}

}  // namespace quartet::bench
