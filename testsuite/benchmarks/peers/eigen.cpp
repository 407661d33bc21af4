#include <Eigen/SparseCore>

#include "testsuite/benchmarks/peers/peers.h"

namespace quartet::bench {
namespace {

// Row-major and whole, the only form that Eigen multiplies on several threads.
template <class Dense, class T>
void enter_as(const Operands& a, const T* val, const T* x, T* y, const Use& use) {
  const Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>> matrix(a.rows, a.columns, a.entries(),
                                                                         a.row, a.col, val);
  const Eigen::Map<const Dense> source(x, a.columns, a.width);
  Eigen::Map<Dense> result(y, a.rows, a.width);
  use([&] { result.noalias() = matrix * source; });
}

void enter(const Operands& a, const Use& use) {
  visit_arrays(a, [&]<class T>(const T* val, const T* x, T* y) {
    if (a.width == 1) return enter_as<Eigen::Matrix<T, Eigen::Dynamic, 1>>(a, val, x, y, use);
    enter_as<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>(a, val, x, y, use);
  });
}

}  // namespace

const Peer kEigen = {"Eigen", enter};

}  // namespace quartet::bench
