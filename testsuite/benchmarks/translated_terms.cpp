// Entry loops that fit no semiring, each under a forall and as the same text under `omp parallel for`. Built
// by quartet-c++, so both have the same flags.
#include <algorithm>
#include <cmath>
#include <iostream>

#include "quartet/matrix.h"
#include "testsuite/benchmarks/benchmark.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"
#include "testsuite/benchmarks/warm_up.h"

namespace quartet::bench {
namespace {

struct Point {
  double x, y, z;
};

struct Fields {
  int n, width;
  double shift = 0.25;
  std::vector<int> row, col, label;
  std::vector<double> val, mass, u, v, out;
  std::vector<float> narrow_val, narrow_u, features;
  std::vector<Point> at;

  Fields(const Matrix& a, int feature_count)
      : n(a.rows),
        width(feature_count),
        row(a.row),
        col(a.col),
        val(a.val),
        out(width > 0 ? std::max(col.size(), width * row.size()) : 3 * row.size()),
        narrow_val(val.begin(), val.end()) {
    for (const double value : val) mass.push_back(value / 3 + 1);
    for (int i = 0; i < std::max(a.rows, a.columns); ++i) {
      const double k = i;
      u.push_back(std::sin(k * k));
      v.push_back(std::cos(k / 100));
      label.push_back(static_cast<int>(8 * u.back()));
      at.push_back({u.back(), v.back(), std::sin(3 * k)});
    }
    narrow_u.assign(u.begin(), u.end());
    for (std::size_t k = 0; k < width * u.size(); ++k) features.push_back(static_cast<float>(k * k % 61) / 8);
  }
};

struct Term {
  const char* name;
  void (*plain)(Fields&);
  void (*translated)(Fields&);
};

// clang-format off
#define ENTRIES for (int j = a.row[i]; j < a.row[i + 1]; ++j)
#define TERM(name, ...)                                                                             \
  Term{name, [](Fields& a) { _Pragma("omp parallel for") for (int i = 0; i < a.n; ++i) __VA_ARGS__ }, \
       [](Fields& a) { _Pragma("sparse forall") for (int i = 0; i < a.n; ++i) __VA_ARGS__ }}

// NOLINTBEGIN(bugprone-macro-repeated-side-effects): each copy of a loop is a function of its own
std::vector<Term> terms() {
  return {
    TERM("Laplacian", {
      double s = 0;
      ENTRIES s += a.val[j] * (a.u[a.col[j]] - a.u[i]);
      a.out[i] = s;
    }),
    TERM("upwind flux", {
      double s = 0;
      ENTRIES {
        const double speed = a.val[j] * (a.v[a.col[j]] - a.v[i]);
        s += speed > 0 ? speed * a.u[i] : speed * a.u[a.col[j]];
      }
      a.out[i] = s;
    }),
    TERM("two values", {
      double s = 0;
      ENTRIES s += (a.val[j] + a.shift * a.mass[j]) * a.u[a.col[j]];
      a.out[i] = s;
    }),
    TERM("float values", {
      double s = 0;
      ENTRIES s += a.narrow_val[j] * a.narrow_u[a.col[j]];
      a.out[i] = s;
    }),
    TERM("like labels", {
      int like = 0;
      ENTRIES if (a.label[a.col[j]] == a.label[i]) ++like;
      a.out[i] = like;
    }),
    TERM("Lennard-Jones", {
      Point force = {0, 0, 0};
      ENTRIES {
        const Point there = a.at[a.col[j]];
        const double dx = there.x - a.at[i].x, dy = there.y - a.at[i].y, dz = there.z - a.at[i].z;
        const double square = dx * dx + dy * dy + dz * dz + 1;
        if (square > 4) continue;
        const double inverse = 1 / square, sixth = inverse * inverse * inverse;
        const double size = 48 * sixth * (sixth - 0.5) * inverse;
        force.x += dx * size, force.y += dy * size, force.z += dz * size;
      }
      a.out[3L * i] = force.x, a.out[3L * i + 1] = force.y, a.out[3L * i + 2] = force.z;
    }),
    TERM("springs", {
      Point force = {0, 0, 0};
      ENTRIES {
        const Point there = a.at[a.col[j]];
        const double dx = there.x - a.at[i].x, dy = there.y - a.at[i].y, dz = there.z - a.at[i].z;
        const double length = std::sqrt(dx * dx + dy * dy + dz * dz + 1e-3), size = 1 - a.val[j] / length;
        force.x += dx * size, force.y += dy * size, force.z += dz * size;
      }
      a.out[3L * i] = force.x, a.out[3L * i + 1] = force.y, a.out[3L * i + 2] = force.z;
    }),
  };
}

#define FEATURES for (long k = 0; k < a.width; ++k)
#define FEATURE(vertex) a.features[(vertex) * long{a.width} + k]
#define RESULT a.out[i * long{a.width} + k]
std::vector<Term> graph_learning() {
  return {
    TERM("SDDMM", ENTRIES {
      float s = 0;
      FEATURES s += FEATURE(i) * FEATURE(a.col[j]);
      a.out[j] = a.val[j] * s;
    }),
    TERM("mean and ReLU", {
      FEATURES RESULT = 0;
      ENTRIES FEATURES RESULT += FEATURE(a.col[j]);
      FEATURES RESULT = std::max(RESULT / (a.row[i + 1] - a.row[i] + 1) - 3, 0.0);
    }),
    TERM("maximum", {
      FEATURES RESULT = -1;
      ENTRIES FEATURES RESULT = std::max<double>(RESULT, FEATURE(a.col[j]));
    }),
  };
}
// NOLINTEND(bugprone-macro-repeated-side-effects)
// clang-format on

double speed_up(const Term& term, Fields& fields) {
  const auto spoil = [&] { std::ranges::fill(fields.out, 0.5); };
  spoil();
  term.plain(fields);
  const std::vector<double> wanted = fields.out;
  const auto is_close = [](double a, double b) { return std::fabs(a - b) <= 1e-8 * (1 + std::fabs(b)); };
  const std::vector<Contender> contenders = {
      {"OpenMP", [&](const Use& use) { use([&] { term.plain(fields); }); }},
      {"auto", [&](const Use& use) { use([&] { term.translated(fields); }); },
       fields.width > 0 ? 0 : runs_before_packing(std::ssize(fields.col))}};
  const std::vector<Timing> timings =
      benchmark(contenders, {spoil, [&] { return std::ranges::equal(fields.out, wanted, is_close); }});
  return timings[0].run_seconds / timings[1].run_seconds;
}

void compare(const std::vector<Term>& all, const Inputs& inputs, std::initializer_list<int> widths) {
  std::vector<Column> columns;
  for (const Term& term : all) columns.push_back({term.name});
  Table table("Matrix", columns);
  for (const std::string& input : inputs) {
    const Matrix a = load_matrix(input);
    for (const int width : widths) {
      Fields fields(a, width);
      std::vector<double> row;
      for (const Term& term : all) row.push_back(speed_up(term, fields));
      table.add_row(label_of(input) + (width > 0 ? " x " + std::to_string(width) : ""), row);
    }
  }
  table.add_geometric_means();
}

}  // namespace

void compare_terms(const Inputs& inputs) { compare(terms(), inputs, {0}); }

void compare_features(const Inputs& inputs) { compare(graph_learning(), inputs, {16, 64, 256}); }

}  // namespace quartet::bench
