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
  int n;
  double shift = 0.25;
  std::vector<int> row, col, label;
  std::vector<double> val, mass, u, v, out;
  std::vector<float> narrow_val, narrow_u;
  std::vector<Point> at;

  explicit Fields(const Matrix& a)
      : n(a.rows),
        row(a.row),
        col(a.col),
        val(a.val),
        out(3 * row.size()),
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
       runs_before_packing(std::ssize(fields.col))}};
  const std::vector<Timing> timings =
      benchmark(contenders, {spoil, [&] { return std::ranges::equal(fields.out, wanted, is_close); }});
  return timings[0].run_seconds / timings[1].run_seconds;
}

}  // namespace

void compare_terms(const Inputs& inputs) {
  std::vector<Column> columns;
  for (const Term& term : terms()) columns.push_back({term.name});
  Table table("Matrix", columns);
  for (const std::string& input : inputs) {
    Fields fields(load_matrix(input));
    std::vector<double> row;
    for (const Term& term : terms()) row.push_back(speed_up(term, fields));
    table.add_row(label_of(input), row);
  }
  table.add_geometric_means();
}

}  // namespace quartet::bench
