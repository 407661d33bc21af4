// Eigen's own iterator and vectors are seen through like any other code.
// REQUIRES: eigen
// RUN: %quartet translate --explain %s -o %t.cpp -- -DNDEBUG -isystem /usr/include/eigen3 2>&1 | FileCheck %s
// RUN: %same-output %s -- -DNDEBUG -isystem /usr/include/eigen3
#include <Eigen/SparseCore>

#include "../loops/fixture.h"

using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

void multiply(const Matrix& a, const Eigen::VectorXd& x, Eigen::VectorXd& y) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (Eigen::Index i = 0; i < a.outerSize(); ++i) {
    double s = 0;
    for (Matrix::InnerIterator it(a, i); it; ++it) s += it.value() * x(it.index());
    y[i] = s;
  }
}

// Its test of the storage order is constant, so the source is just an array.
void add_product(const Matrix& a, const Eigen::VectorXd& x, Eigen::VectorXd& y) {
// CHECK-NOT: computed once for each column
#pragma sparse forall  // PACKED
  for (Eigen::Index i = 0; i < a.outerSize(); ++i)
    for (Matrix::InnerIterator it(a, i); it; ++it) y[i] += it.value() * x.coeff(it.index(), 0);
}

int main() {
  const Csr source = irregular(5003, 5003, 1);
  Matrix a(source.rows, source.cols);
  a.reserve(Eigen::VectorXi::Constant(source.rows, 20));
  for (int i = 0; i < source.rows; ++i)
    for (int j = source.row[i]; j < source.row[i + 1]; ++j) a.coeffRef(i, source.col[j]) += source.val[j];

  Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(source.cols, 0, source.cols - 1), y(source.rows);
#pragma sparse hold
  for (int it = 0; it < 6; ++it) {
    multiply(a, x, y);
    add_product(a, x, y);
    digest("y", Vec(y.data(), y.data() + y.size()));
    if (it == 1) a.makeCompressed();
    if (it == 3) a *= 2;
  }
}
