// Each loop shape under a forall, beside the same text under `omp parallel for`, or serial where that would
// benchmark. Built by quartet-c++, so both have the same flags.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <memory>

#include "quartet/matrix.h"
#include "testsuite/benchmarks/benchmark.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"
#include "testsuite/benchmarks/warm_up.h"

namespace quartet::bench {
namespace {

constexpr int kWidth = 4;  // of the dense block

struct Vectors {
  int n;
  std::vector<int> row, col, row_of, list;
  std::vector<double> val, x, y;

  explicit Vectors(const Matrix& a)
      : n(a.rows),
        row(a.row),
        col(a.col),
        val(a.val),
        x(std::size_t{kWidth} * std::max(a.rows, a.columns)),
        y(x.size()) {
    for (int i = 0; i < n; ++i) row_of.resize(row[i + 1], i);
    for (int i = 0; i < n; i += 2) list.push_back(i);
    for (std::size_t k = 0; k < x.size(); ++k) x[k] = 1 + static_cast<double>(k % 7);
  }
};

// The same arrays, with no extents for the dependence test to go by.
struct Pointers {
  int n;
  const int *row, *col, *row_of, *list;
  const double *val, *x;
  double* y;

  explicit Pointers(Vectors& v)
      : n(v.n),
        row(v.row.data()),
        col(v.col.data()),
        row_of(v.row_of.data()),
        list(v.list.data()),
        val(v.val.data()),
        x(v.x.data()),
        y(v.y.data()) {}
};

inline double sparse_dot(int count, const int* col, const double* val, const double* x) {
  double s = 0;
  for (int k = 0; k < count; ++k) s += val[k] * x[col[k]];
  return s;
}

struct Shape {
  const char* name;
  void (*plain)(Pointers&);
  void (*on_vectors)(Vectors&);
  void (*on_pointers)(Pointers&);
};

// clang-format off
#define PARALLEL _Pragma("omp parallel for")
#define SERIAL
#define ENTRIES for (int j = a.row[i]; j < a.row[i + 1]; ++j)
#define SHAPE(name, how, ...)                                         \
  Shape{name, [](Pointers& a) { how __VA_ARGS__ },                    \
        [](Vectors& a) { _Pragma("sparse forall") __VA_ARGS__ },      \
        [](Pointers& a) { _Pragma("sparse forall") __VA_ARGS__ }}

// NOLINTBEGIN(bugprone-macro-repeated-side-effects): each copy of a loop is a function of its own
std::vector<Shape> shapes() {
  return {
    SHAPE("product", PARALLEL, for (int i = 0; i < a.n; ++i) {
      double s = 0;
      ENTRIES s += a.val[j] * a.x[a.col[j]];
      a.y[i] = s;
    }),
    SHAPE("Jacobi", PARALLEL, for (int i = 0; i < a.n; ++i) {
      double s = 0;
      ENTRIES if (a.col[j] != i) s += a.val[j] * a.x[a.col[j]];
      a.y[i] = (a.x[i] - s) / 8;
    }),
    SHAPE("min-plus", PARALLEL, for (int i = 0; i < a.n; ++i) {
      double best = a.x[i];
      ENTRIES best = std::min(best, a.x[a.col[j]] + a.val[j]);
      a.y[i] = best;
    }),
    SHAPE("row list", PARALLEL, for (int k = 0; k < a.n / 2; ++k) {
      const int i = a.list[k];
      double s = 0;
      ENTRIES s += a.val[j] * a.x[a.col[j]];
      a.y[i] = s;
    }),
    SHAPE("helper", PARALLEL, for (int i = 0; i < a.n; ++i)
      a.y[i] = sparse_dot(a.row[i + 1] - a.row[i], &a.col[0] + a.row[i], &a.val[0] + a.row[i], &a.x[0]);),
    SHAPE("sparse x dense", PARALLEL, for (int i = 0; i < a.n; ++i)
      ENTRIES for (int k = 0; k < kWidth; ++k) a.y[i * kWidth + k] += a.val[j] * a.x[a.col[j] * kWidth + k];),
    SHAPE("transposed", SERIAL, for (int i = 0; i < a.n; ++i) ENTRIES a.y[a.col[j]] += a.val[j] * a.x[i];),
    SHAPE("COO", SERIAL, for (int j = 0; j < a.row[a.n]; ++j) a.y[a.row_of[j]] += a.val[j] * a.x[a.col[j]];),
    SHAPE("Gauss-Seidel", SERIAL, for (int i = 0; i < a.n; ++i) {
      double s = a.x[i];
      ENTRIES s -= a.val[j] * a.y[a.col[j]];
      a.y[i] = s / 1024;
    }),
    SHAPE("dense update", PARALLEL, for (int i = 0; i < a.n; ++i) a.y[i] += 0.5 * a.x[i];),
  };
}
// NOLINTEND(bugprone-macro-repeated-side-effects)
// clang-format on

std::vector<double> measure(const Shape& shape, Vectors& vectors) {
  Pointers pointers(vectors);
  const auto spoil = [&] { std::ranges::fill(vectors.y, 0.5); };
  spoil();
  shape.plain(pointers);
  const std::vector<double> wanted = vectors.y;
  const auto is_close = [](double a, double b) { return std::fabs(a - b) <= 1e-9 * (1 + std::fabs(b)); };

  const std::vector<Contender> contenders = {
      {"plain", [&](const Use& use) { use([&] { shape.plain(pointers); }); }},
      {"vectors", [&](const Use& use) { use(with_no_plan([&] { shape.on_vectors(vectors); })); }},
      {"pointers", [&](const Use& use) { use(with_no_plan([&] { shape.on_pointers(pointers); })); }},
      {"planned", [&](const Use& use) { use([&] { shape.on_pointers(pointers); }); },
       runs_before_packing(std::ssize(vectors.col))}};
  const std::vector<Timing> timings =
      benchmark(contenders, {spoil, [&] { return std::ranges::equal(vectors.y, wanted, is_close); }});
  std::vector<double> row = {timings[0].run_seconds * 1e3};
  for (const Timing& timing : std::span(timings).subspan(1))
    row.push_back(timings[0].run_seconds / timing.run_seconds);
  return row;
}

}  // namespace

void compare_shapes(const Inputs& inputs) {
  for (const std::string& input : inputs) {
    std::cout << "Speed relative to the plain loop on " << label_of(input) << ".\n\n";
    Vectors vectors(load_matrix(input));
    Table table("Shape", {{"Plain ms", 3, false}, {"Vectors"}, {"Pointers"}, {"Planned"}});
    for (const Shape& shape : shapes()) table.add_row(shape.name, measure(shape, vectors));
    table.add_geometric_means();
    std::cout << '\n';
  }
}

}  // namespace quartet::bench
