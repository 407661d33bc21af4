// Times translated products and conjugate gradients on a GPU, beside cuSPARSE and cuBLAS.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>

#include "testsuite/benchmarks/device/contenders.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

using Vector = std::vector<double>;
using Inputs = std::vector<std::string>;

Vector plain_product(const Matrix& a, const Vector& x) {
  Vector y(a.rows);
#pragma omp parallel for
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
  return y;
}

double dot(const Vector& u, const Vector& v) {
  return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
}

Vector plain_cg(const Matrix& a, const Vector& b) {
  if (a.rows != a.columns) throw std::invalid_argument("conjugate gradients needs a square matrix");
  Vector x(a.rows), r = b, p = b;
  for (int step = 0; step < kSteps; ++step) {
    const Vector q = plain_product(a, p);
    const double rho = dot(r, r), alpha = rho / dot(p, q);
    for (int i = 0; i < a.rows; ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
    const double beta = dot(r, r) / rho;
    for (int i = 0; i < a.rows; ++i) p[i] = r[i] + beta * p[i];
  }
  return x;
}

struct Suite {
  std::string name;
  int repeats;
  double tolerance;  // relative, in the 2-norm
  Vector (*plain)(const Matrix&, const Vector&);
  std::vector<Contender> (*peers)(DeviceJob&);
  Contender (*translated)(DeviceJob&);
  Inputs defaults;
};

void add_row(Table& table, const Suite& suite, const std::string& input) {
  const Matrix a = load_matrix(input);
  DeviceJob job = {a, Vector(a.columns), Vector(a.rows)};
  for (int c = 0; c < a.columns; ++c) job.input[c] = 2 + std::sin(c);
  const Vector wanted = suite.plain(a, job.input);
  std::vector<Contender> contenders = suite.peers(job);
  contenders.push_back(suite.translated(job));
  const auto spoil = [&] { std::ranges::fill(job.output, NAN); };
  const auto is_right = [&] {
    Vector error(a.rows);
    std::ranges::transform(job.output, wanted, error.begin(), std::minus());
    return dot(error, error) <= suite.tolerance * suite.tolerance * dot(wanted, wanted);
  };
  const std::vector<Timing> timings = benchmark(contenders, {spoil, is_right});

  const Timing& own = timings.back();
  const auto fastest = [&](const char* prefix) {
    double least = NAN;
    for (const Timing& timing : timings)
      if (timing.name.starts_with(prefix)) least = std::fmin(least, timing.run_seconds);
    return least;
  };
  const double rows = fastest("CSR"), slices = fastest("SELL"), to_microseconds = 1e6 / suite.repeats;
  table.add_row(input, {a.entries() / 1e6, rows * to_microseconds, slices * to_microseconds,
                        own.run_seconds * to_microseconds, std::fmin(rows, slices) / own.run_seconds,
                        own.set_up_seconds});
}

int run(const Inputs& arguments) {
  const Suite suites[] = {{"products",
                           kProducts,
                           1e-12,
                           plain_product,
                           cusparse_products,
                           translated_products,
                           {"stencil7:256", "stencil27:160", "stencil7:256,distinct", "fem:1000000",
                            "rmat:22", "rmat:22,weighted", "geometric:16000000", "random:4000000"}},
                          {"cg",
                           kSteps,
                           1e-6,
                           plain_cg,
                           cusparse_cg,
                           translated_cg,
                           {"stencil7:256", "stencil27:160", "stencil7:256,variable"}}};
  if (!arguments.empty() && std::ranges::count(suites, arguments[0], &Suite::name) == 0)
    throw std::invalid_argument("usage: ./dev bench device [products|cg [MATRIX...]]");
  for (const Suite& suite : suites) {
    if (!arguments.empty() && arguments[0] != suite.name) continue;
    Table table(suite.name, {{"M entries", 1, false},
                             {"CSR (us)", 1, false},
                             {"SELL (us)", 1, false},
                             {"Quartet (us)", 1, false},
                             {"speed-up"},
                             {"packing and sending (s)", 2, false}});
    for (const std::string& input :
         arguments.size() > 1 ? Inputs(arguments.begin() + 1, arguments.end()) : suite.defaults)
      add_row(table, suite, input);
    table.add_geometric_means();
    std::puts("");
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace quartet::bench

int main(int argc, char** argv) try {
  return quartet::bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return EXIT_FAILURE;
}
