#include "testsuite/unit/engine/loops.h"

#include "testsuite/unit/engine/described.h"

namespace quartet::test {
namespace {

void product_as_written(const Csr& a, const double* x, double* y, double& total) {
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = tame(s);
    total += y[i];
  }
}

}  // namespace

bool product(const Csr& a, const double* x, double* y, const ProductOptions& options) {
  static Site automatic = {"product.cpp", 10, Shape::sparse, nullptr, "a product", 0};
  static Site pinned = {"product.cpp", 20, Shape::sparse, "regu2d", "a product", 0};
  double unused = 0;
  double& total = options.total != nullptr ? *options.total : unused;
  AccessBuilder reduced = within("total", Use::reduce, object(total)).uninspected();
  Nest nest(options.format != nullptr ? pinned : automatic, Rows::below(0, a.rows, 1), a, x, y,
            options.total != nullptr ? reduced : AccessBuilder(reduced).unaliased());
  Forall& loop = nest.loop();
  if (options.share_with_team) loop.share_with_team();
  if (loop.has_rows()) {
    loop.gather<double>(Semiring::plus_times, x);
    if (options.describe_csr) loop.csr(at(a.row, 0), at(a.row, 1), at(a.col, 0), at(a.val, 0));
    Reduction q_total(loop, Sum{}, total);
    loop.run(ProductOf<double>(), [&](auto& strip) {
      auto sum = q_total.start(strip);
      for (int k = 0; k < strip.size(); ++k) {
        const int i = strip.template counter<int>(k, 1);
        y[i] = tame(row_sum(strip, k, a, i, x));
        sum += y[i];
      }
      q_total.finish(strip, sum);
    });
  }
  if (loop.runs_as_written() && (!options.share_with_team || omp_get_thread_num() == 0)) {
    product_as_written(a, x, y, total);
  }
  return !loop.runs_as_written();
}

bool add_listed_rows(const Csr& a, const std::vector<int>& rows, const Vec& x, Vec& y) {
  static Site site = {"listed.cpp", 10, Shape::sparse, nullptr, "listed rows", 0};
  Forall loop(site, Rows::below(0, std::ssize(rows), 1));
  add_accesses(loop, {within("y", Use::write, extent(y)), within("x", Use::read, extent(x)).in_source(),
                      row_access(a), col_access(a), val_access(a),
                      indirect("rows", Use::read, at(rows, 0)).selection().read_ahead()});
  const auto inspect = [&](long k, auto& q) {
    q.touch(kExtra, at(rows, k));
    q.touch(kOutput, at(y, rows[k]));
    inspect_row(a, x.data(), rows[k], q);
  };
  const auto lengths = [&](long k) { return a.row[rows[k] + 1] - a.row[rows[k]]; };
  loop.inspector(inspect);
  loop.key(2, at(rows, 0), at(a.row, 0), at(a.col, 0), at(a.val, 0));
  loop.lengths(lengths);
  loop.gather<double>(Semiring::plus_times, at(x, 0));
  if (loop.run(ProductOf<double>(), [&](auto& strip) {
        for (int k = 0; k < strip.size(); ++k) {
          const int i = rows[strip.ordinal(k)];
          y[i] += row_sum(strip, k, a, i, x.data());
        }
      })) {
    return true;
  }
  for (const int i : rows) {
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
  }
  return false;
}

bool add_transposed(const Csr& a, const double* x, double* y) {
  static Site site = {"scatter.cpp", 10, Shape::sparse, nullptr, "a scatter", 0};
  Forall loop(site, Rows::below(0, a.rows, 1));
  add_accesses(loop,
               {indirect("y", Use::scatter, y), strided("x", Use::read, x, at(x, loop.last())).in_source(),
                row_access(a), col_access(a), val_access(a)});
  const auto inspect = [&](long i, auto& q) {
    touch_row(a, i, q);
    for (long j = a.row[i]; j < a.row[i + 1]; ++j) {
      q.touch(kOutput, at(y, a.col[j]));
      q.scatter(a.col[j], i, a.val[j]);
    }
  };
  const auto offsets = [&](long i) { return a.row[i]; };
  loop.inspector(inspect);
  loop.key(3, at(a.row, 0), at(a.col, 0), at(a.val, 0));
  loop.offsets(offsets);
  loop.scatter<double>(Semiring::plus_times, x, y);
  const auto add_row = [&](int i, const auto& own) {
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) own(y[a.col[j]]) += a.val[j] * x[i];
  };
  Scatter q_y(loop, Sum{}, kOutput, at(y, 0));
  if (loop.run([&](auto& strip) {
        for (int k = 0; k < strip.size(); ++k) add_row(strip.template counter<int>(k, 1), q_y.start(strip));
      })) {
    return true;
  }
  for (int i = 0; i < a.rows; ++i) add_row(i, std::identity());
  return false;
}

bool scale(int n, int stride, double a, const double* x, double* y) {
  static Site site = {"scale.cpp", 10, Shape::dense, nullptr, "a vector loop", 0};
  Forall loop(site, Rows::below(0, n, 1));
  const auto run_row = [&](long i) { y[i * stride] = a * x[i * stride] + 1; };
  if (loop.has_rows()) {
    add_accesses(loop, {strided("y", Use::write, y, at(y, loop.last() * stride)),
                        strided("x", Use::read, x, at(x, loop.last() * stride))});
    loop.run([&](auto& strip) {
      for (int k = 0; k < strip.size(); ++k) run_row(strip.template counter<int>(k, 1));
    });
  }
  for (int i = 0; loop.runs_as_written() && i < n; ++i) run_row(i);
  return !loop.runs_as_written();
}

}  // namespace quartet::test
