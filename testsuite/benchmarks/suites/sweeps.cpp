// Symmetric Gauss-Seidel and a triangular solve, beside MKL and the serial loop.
#include "testsuite/benchmarks/sweeps.h"

#include <algorithm>
#include <cmath>
#include <iostream>

#include "testsuite/benchmarks/product.h"
#include "testsuite/benchmarks/scoreboard.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"
#include "testsuite/benchmarks/warm_up.h"

namespace quartet::bench {
namespace {

constexpr Target kGaussSeidel = {"Symmetric Gauss-Seidel", 1.5, 1.0};
constexpr Target kTriangularSolve = {"Triangular solve", 1.5, 1.0};

// The leading square of the matrix, with a diagonal that dominates each row, so that rounding errors fade.
System system_of(const Matrix& given) {
  System system;
  Matrix& a = system.a;
  a.rows = a.columns = std::min(given.rows, given.columns);
  for (int i = 0; i < a.rows; ++i) {
    double diagonal = 1;
    const auto copy_columns = [&](int first, int end) {
      for (int j = given.row[i]; j < given.row[i + 1]; ++j) {
        if (given.col[j] < first || given.col[j] >= end) continue;
        a.col.push_back(given.col[j]);
        a.val.push_back(given.val[j]);
        diagonal += std::abs(given.val[j]);
      }
    };
    copy_columns(0, i);
    const int middle = a.entries();
    a.col.push_back(i);
    a.val.push_back(0);
    copy_columns(i + 1, a.columns);
    a.row.push_back(a.entries());
    system.diagonal.push_back(a.val[middle] = diagonal);
    system.b.push_back(diagonal * (2 + std::sin(i)));
  }
  system.x.resize(a.rows);
  return system;
}

Ranking benchmark_on(Sweep kind, System& system) {
  const auto spoil = [&] { std::ranges::fill(system.x, 0.5); };
  const auto serially = [&] { sweep_serially(kind, system); };
  spoil();
  serially();
  const std::vector<double> wanted = system.x;
  const auto is_close = [](double a, double b) { return std::abs(a - b) <= 1e-9 * (1 + std::abs(b)); };

  std::vector<Contender> contenders = {{"serial", [&](const Use& use) { use(serially); }}};
#ifdef QUARTET_HAS_MKL
  if (kind == Sweep::triangular_solve || is_symmetric(system.a))
    contenders.push_back({"MKL", [&](const Use& use) { enter_mkl(kind, system, use); }});
#endif
  contenders.push_back({"auto", [&](const Use& use) { use([&] { sweep_by_forall(kind, system); }); },
                        runs_before_packing(system.a.entries())});
  return {contenders, {spoil, [&] { return std::ranges::equal(system.x, wanted, is_close); }}};
}

}  // namespace

void compare_sweeps(const Inputs& inputs) {
  std::cout << "Speed relative to the faster of MKL and the serial loop. Each diagonal is made dominant.\n\n";
  const std::vector<std::string> peers = {"serial", "MKL"};
  Table table("Matrix", {{"M entries", 2, false}, {"Peer ms", 3, false}, {"serial"}, {"MKL"}, {"auto"}}, 58);
  for (const std::string& input : inputs) {
    System system = system_of(load_real(input));
    const auto add_row = [&](Sweep kind, const Target& target, const char* name) {
      const Ranking ranking = benchmark_on(kind, system);
      const double best = ranking.fastest(peers), ratio = best / ranking.seconds("auto");
      table.add_row(label_of(input) + name,
                    {system.a.entries() / 1e6, best * 1e3, best / ranking.seconds("serial"),
                     best / ranking.seconds("MKL"), ratio});
      record(target, label_of(input), ratio);
    };
    add_row(Sweep::gauss_seidel, kGaussSeidel, ", Gauss-Seidel");
    system.a = lower_triangle_of(system.a);
    add_row(Sweep::triangular_solve, kTriangularSolve, ", solve");
  }
  table.add_geometric_means();
}

}  // namespace quartet::bench
