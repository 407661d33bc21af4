#include "testsuite/benchmarks/peers/mkl.h"

#include "testsuite/benchmarks/peers/peers.h"
#include "testsuite/benchmarks/sweeps.h"

namespace quartet::bench {
namespace {

using namespace mkl;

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
