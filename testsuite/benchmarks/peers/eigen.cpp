#include <Eigen/SparseCore>

#include "testsuite/benchmarks/product.h"

namespace quartet::bench {
namespace {

// Row-major and whole, the only form that Eigen multiplies on several threads.
void enter(const Matrix& a, bool /*is_triangle*/, const double* x, double* y, const Use& use) {
  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> matrix(
      a.rows, a.columns, a.entries(), a.row.data(), a.col.data(), a.val.data());
  const Eigen::Map<const Eigen::VectorXd> source(x, a.columns);
  Eigen::Map<Eigen::VectorXd> result(y, a.rows);
  use([&] { result.noalias() = matrix * source; });
}

}  // namespace

const Peer kEigen = {"Eigen", enter, false};

}  // namespace quartet::bench
