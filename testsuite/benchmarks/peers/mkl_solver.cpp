#include <mkl_cblas.h>

#include <algorithm>

#include "testsuite/benchmarks/peers/mkl.h"
#include "testsuite/benchmarks/product.h"
#include "testsuite/benchmarks/solvers.h"

namespace quartet::bench {
namespace {

using mkl::check;
using mkl::kPlain;

constexpr int kTrialRuns = 12;

// One way for MKL to compute q = A p, and p . q.
struct Option {
  std::shared_ptr<Matrix> matrix;
  sparse_matrix_type_t type;
  bool joins_dot;

  mkl::Handle optimised() const {
    Matrix& a = *matrix;
    return mkl::optimised(a.rows, a.columns, a.row.data(), a.col.data(), a.val.data(),
                          [&](sparse_matrix_t made) {
                            const auto hint = joins_dot ? mkl_sparse_set_dotmv_hint : mkl_sparse_set_mv_hint;
                            return hint(made, kPlain, mkl::lower(type), mkl::kExpectedCalls);
                          });
  }

  double multiply(const mkl::Handle& handle, const Vector& p, Vector& q) const {
    double dot = 0;
    if (joins_dot) {
      check(mkl_sparse_d_dotmv(kPlain, 1, handle.get(), mkl::lower(type), p.data(), 0, q.data(), &dot));
      return dot;
    }
    check(mkl_sparse_d_mv(kPlain, 1, handle.get(), mkl::lower(type), p.data(), 0, q.data()));
    return cblas_ddot(matrix->rows, p.data(), 1, q.data(), 1);
  }
};

Option fastest_option(const LinearSystem& system) {
  const auto whole = std::make_shared<Matrix>(system.a),
             triangle = std::make_shared<Matrix>(lower_triangle_of(system.a));
  const std::vector<Option> options = {{whole, SPARSE_MATRIX_TYPE_GENERAL, false},
                                       {whole, SPARSE_MATRIX_TYPE_GENERAL, true},
                                       {triangle, SPARSE_MATRIX_TYPE_SYMMETRIC, false},
                                       {triangle, SPARSE_MATRIX_TYPE_SYMMETRIC, true}};
  Vector q(system.a.rows), seconds;
  for (const Option& option : options) {
    const mkl::Handle handle = option.optimised();
    const Run product = [&] { option.multiply(handle, system.b, q); };
    // The best run, so that a disturbance cannot saddle MKL with a slower option.
    double least = seconds_for(product);
    for (int run = 1; run < kTrialRuns; ++run) least = std::min(least, seconds_for(product));
    seconds.push_back(least);
  }
  return options[std::ranges::min_element(seconds) - seconds.begin()];
}

void solve(const LinearSystem& system, const Option& option, Vector& x) {
  const int n = system.a.rows;
  const mkl::Handle handle = option.optimised();
  Vector r = system.b, p = r, q(n);
  x.assign(n, 0);
  double rho = cblas_ddot(n, r.data(), 1, r.data(), 1);
  for (int step = 0; step < system.steps && rho > 0; ++step) {
    const double alpha = rho / option.multiply(handle, p, q);
    cblas_daxpy(n, alpha, p.data(), 1, x.data(), 1);
    cblas_daxpy(n, -alpha, q.data(), 1, r.data(), 1);
    const double next_rho = cblas_ddot(n, r.data(), 1, r.data(), 1);
    cblas_daxpby(n, 1, r.data(), 1, next_rho / rho, p.data(), 1);
    rho = next_rho;
  }
}

}  // namespace

Run mkl_solver(const LinearSystem& system, Vector& x) {
  return [&system, &x, option = fastest_option(system)] { solve(system, option, x); };
}

}  // namespace quartet::bench
