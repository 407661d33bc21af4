// Every vector is kept full, so that GraphBLAS can work in place.
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "testsuite/benchmarks/peers/graphblas.h"
#include "testsuite/benchmarks/solvers.h"

namespace quartet::bench {
namespace {

using graphblas::check;
using graphblas::Object;

std::shared_ptr<Object> matrix_of(const Matrix& a, const Vector& values) {
  graphblas::initialise();
  auto matrix = std::make_shared<Object>(GrB_FP64, a.rows, a.columns);
  std::vector<GrB_Index> rows, columns(a.col.begin(), a.col.end());
  for (int i = 0; i < a.rows; ++i) rows.resize(a.row[i + 1], i);
  check(
      GrB_Matrix_build_FP64(*matrix, rows.data(), columns.data(), values.data(), a.entries(), GrB_MIN_FP64));
  check(GrB_Matrix_wait(*matrix, GrB_MATERIALIZE));
  return matrix;
}

class Column : public Object {
 public:
  explicit Column(const Vector& values) : Object(GrB_FP64, std::ssize(values), 1), rows_(values.size()) {
    assign(values);
  }

  void assign(const Vector& values) const {
    const std::size_t bytes = rows_ * sizeof(double);
    void* copy = std::memcpy(std::malloc(bytes), values.data(), bytes);
    check(GxB_Matrix_pack_FullC(*this, &copy, bytes, false, nullptr));
  }
  double sum() const {
    double total = 0;
    check(GrB_Matrix_reduce_FP64(&total, nullptr, GrB_PLUS_MONOID_FP64, *this, nullptr));
    return total;
  }
  void fill(double value) const {
    check(GrB_Matrix_assign_FP64(*this, nullptr, nullptr, value, GrB_ALL, rows_, GrB_ALL, 1, nullptr));
  }
  void combine(const Column& left, GrB_BinaryOp op, const Column& right) const {
    check(GrB_Matrix_eWiseMult_BinaryOp(*this, nullptr, nullptr, op, left, right, nullptr));
  }
  void copy_to(Vector& values) const {
    GrB_Index count = rows_;
    values.resize(rows_);
    check(GrB_Matrix_extractTuples_FP64(nullptr, nullptr, values.data(), &count, *this));
  }

 private:
  GrB_Index rows_;
};

void solve(const Web& web, const Object& links, Vector& x) {
  const int n = web.links.rows;
  Vector divisors(n), stranded_pages(n);
  for (int i = 0; i < n; ++i) {
    stranded_pages[i] = web.out_degree[i] == 0;
    divisors[i] = (web.out_degree[i] + stranded_pages[i]) / kDamping;
  }
  x.assign(n, 1.0 / n);
  const Column divisor(divisors), is_stranded(stranded_pages), share(x), first(x), second(x);
  const Column *rank = &first, *next = &second;
  double change = 1;
  for (int step = 0; step < web.most_steps && change > kRankTolerance; ++step) {
    share.combine(*rank, GrB_TIMES_FP64, is_stranded);
    next->fill((1 - kDamping + kDamping * share.sum()) / n);
    share.combine(*rank, GrB_DIV_FP64, divisor);
    check(GrB_mxm(*next, nullptr, GrB_PLUS_FP64, GxB_PLUS_SECOND_FP64, links, share, nullptr));
    rank->combine(*rank, GrB_MINUS_FP64, *next);
    check(GrB_Matrix_apply(*rank, nullptr, nullptr, GrB_ABS_FP64, *rank, nullptr));
    change = rank->sum();
    std::swap(rank, next);
  }
  rank->copy_to(x);
}

void solve(const Network& network, const Object& edges, Vector& x) {
  x.resize(network.edges.rows);
  const Column distance(x), next(x), is_improved(x);
  double improved = 0;
  for (int round = 0; round < network.rounds; ++round) {
    if (improved == 0) {
      network.start(round, x);
      distance.assign(x);
      next.assign(x);
    }
    check(GrB_mxm(next, nullptr, GrB_MIN_FP64, GrB_MIN_PLUS_SEMIRING_FP64, edges, distance, nullptr));
    is_improved.combine(next, GxB_ISLT_FP64, distance);
    improved = is_improved.sum();
    check(GrB_Matrix_apply(distance, nullptr, GrB_MIN_FP64, GrB_IDENTITY_FP64, next, nullptr));
  }
  distance.copy_to(x);
}

}  // namespace

Run graphblas_solver(const Web& web, Vector& x) {
  return [&web, &x, links = matrix_of(web.links, Vector(web.links.entries(), 1))] { solve(web, *links, x); };
}

Run graphblas_solver(const Network& network, Vector& x) {
  return [&network, &x, edges = matrix_of(network.edges, network.edges.val)] { solve(network, *edges, x); };
}

}  // namespace quartet::bench
