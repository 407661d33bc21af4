// Conjugate gradients on two ranks, and what a product would send on many.

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/loop/work.h"
#include "runtime/matrix/product_view.h"
#include "runtime/ranks/forecast.h"
#include "testsuite/benchmarks/benchmark.h"
#include "testsuite/benchmarks/launch.h"
#include "testsuite/benchmarks/scoreboard.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

using namespace detail::ranks;

constexpr int kRounds = 3;
constexpr const char* kSteps = "200";
// Rounding makes the solvers drift apart, but a skipped step would show until they have converged.
constexpr double kResidualTolerance = 1e-2, kConvergedResidual = 1e-6;
constexpr Target kAgainstPetsc = {.work = "CG on 2 ranks, against PETSc", .mean = 1.5};
constexpr Target kAgainstThreads = {
    .work = "CG on 2 ranks, time over 2 threads'", .mean = 1.2, .is_cost = true};

struct Solve {
  double seconds = kNone, residual = kNone;
};

Solve run_solver(const char* launcher, const char* name, const std::string& input) {
  const std::vector<double> printed = launch(launcher, name, {input, kSteps});
  return printed.empty() ? Solve() : Solve{printed[0], printed.at(1)};
}

// As a plan partitions them.
std::vector<long> row_cuts(const Matrix& matrix, int ranks) {
  detail::Loop loop;
  loop.rows = {0, 1, matrix.rows};
  loop.offsets = {matrix.row.data(),
                  [](const void* row, long i) -> long { return static_cast<const int*>(row)[i]; }};
  const std::pmr::vector<long> cuts = detail::partition_rows(loop, ranks, std::pmr::new_delete_resource());
  return {cuts.begin(), cuts.end()};
}

// Megabytes in all, the most messages of a rank, and the imbalance.
std::vector<double> totals_of(std::span<const Forecast> ranks) {
  double elements = 0, entries = 0;
  for (const Forecast& rank : ranks) {
    elements += static_cast<double>(rank.elements);
    entries += static_cast<double>(rank.entries);
  }
  return {elements * sizeof(double) / 1e6,
          static_cast<double>(std::ranges::max(ranks, {}, &Forecast::messages).messages),
          static_cast<double>(std::ranges::max(ranks, {}, &Forecast::entries).entries * std::ssize(ranks)) /
              entries};
}

}  // namespace

void compare_ranks(const Inputs& inputs) {
  Table table("Matrix", {{"2 ranks, s", 2, false},
                         {"PETSc, s", 2, false},
                         {"2 threads, s", 2, false},
                         {"PETSc / ranks"},
                         {"ranks / threads"}});
  for (const std::string& input : inputs) {
    std::array<std::vector<double>, 3> seconds;
    for (int round = 0; round < kRounds; ++round) {
      const std::array solves = {run_solver(kOnRanks, "cg-on-ranks", input),
                                 run_solver(kOnRanks, "cg-by-petsc", input),
                                 run_solver(kOnThreads, "cg-on-threads", input)};
      for (std::size_t k = 0; k < solves.size(); ++k) {
        if (std::abs(solves[k].residual - solves[0].residual) >
            kResidualTolerance * solves[0].residual + kConvergedResidual)
          throw std::runtime_error("the solvers disagree on " + input);
        if (!std::isnan(solves[k].seconds)) seconds[k].push_back(solves[k].seconds);
      }
    }
    const double ranks = median(seconds[0]), petsc = median(seconds[1]), threads = median(seconds[2]);
    table.add_row(label_of(input), {ranks, petsc, threads, petsc / ranks, ranks / threads});
    record(kAgainstPetsc, label_of(input), petsc / ranks);
    record(kAgainstThreads, label_of(input), ranks / threads);
  }
  table.add_geometric_means();
}

void tabulate_volumes(const Inputs& inputs) {
  Table table("Matrix", {{"Ranks", 0},
                         {"Rows: MB", 1},
                         {"messages", 0},
                         {"imbalance"},
                         {"Mesh: MB", 1},
                         {"messages", 0},
                         {"imbalance"},
                         {"auto"}});
  for (const std::string& input : inputs) {
    const Matrix matrix = load_matrix(input);
    const matrix::ProductView product(matrix);
    const formats::MatrixView view = product.view();
    for (const int ranks : {4, 16, 64, 256, 1024}) {
      const std::vector<long> cuts = row_cuts(matrix, ranks);
      std::vector<double> numbers = {static_cast<double>(ranks)};
      const auto forecast_all = [&](Mesh mesh) {
        std::vector<Forecast> all(ranks);
        openmp_team().for_each(ranks, [&](std::int64_t rank) {
          all[rank] = forecast({view}, cuts, mesh, static_cast<int>(rank));
        });
        std::ranges::copy(totals_of(all), std::back_inserter(numbers));
        return all;
      };
      const std::vector<Forecast> as_rows = forecast_all(Mesh::of(ranks, 1));
      const bool takes_mesh = is_clearly_faster(forecast_all(square_mesh(ranks)), as_rows);
      table.add_row(label_of(input), numbers, {takes_mesh ? "mesh" : "rows"});
    }
  }
}

}  // namespace quartet::bench
