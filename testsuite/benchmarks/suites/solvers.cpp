// Whole solvers written as separate plain loops, set-up included, beside the libraries and hand-tuned OpenMP.
#include "testsuite/benchmarks/solvers.h"

#include <algorithm>
#include <cmath>
#include <iostream>

#include "testsuite/benchmarks/product.h"
#include "testsuite/benchmarks/scoreboard.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

constexpr Target kConjugateGradients = {"300 steps of CG", 2, 1.4};
constexpr Target kPageRank = {"PageRank", 2, 1.2};
constexpr Target kShortestPaths = {"Shortest-path relaxation", 2, 1.2};

constexpr int kGradientSteps = 300;
constexpr int kMostGraphSteps = 100;
// Of the largest element. Each order of summation takes CG along a slightly different path.
constexpr double kTolerance = 1e-4;

bool are_close(const Vector& x, const Vector& wanted) {
  double largest = 0;
  for (const double each : wanted)
    largest = std::isfinite(each) ? std::max(largest, std::abs(each)) : largest;
  return std::ranges::equal(
      x, wanted, [&](double a, double b) { return a == b || std::abs(a - b) <= kTolerance * largest; });
}

class SolverTable {
 public:
  // The target is set against the fastest of `rivals`.
  SolverTable(const Target& target, const char* library, std::vector<std::string> rivals)
      : target_(target),
        library_(library),
        rivals_(std::move(rivals)),
        table_("Matrix", {{"M entries", 2, false}, {"Peer s", 2, false}, {"OpenMP"}, {library}, {"auto"}}) {}

  // `by_library` may be empty. The first contender's answer is the one that the others must give.
  template <class Problem>
  void add_row(const std::string& input, const Matrix& a, const Problem& problem,
               Run (*by_library)(const Problem&, Vector&)) {
    Vector x, wanted;
    std::vector<LongJob> jobs = {{"OpenMP", [&]() -> Run { return [&] { solve_by_openmp(problem, x); }; }},
                                 {"auto", [&]() -> Run { return [&] { solve_by_forall(problem, x); }; }}};
    if (by_library != nullptr) jobs.push_back({library_, [&] { return by_library(problem, x); }});
    const auto is_right = [&] {
      if (wanted.empty()) wanted = x;
      return are_close(x, wanted);
    };
    const Ranking ranking(jobs, {[&] { x.clear(); }, is_right});
    const double best = ranking.fastest(rivals_), ratio = best / ranking.seconds("auto");
    table_.add_row(label_of(input), {a.entries() / 1e6, best, best / ranking.seconds("OpenMP"),
                                     best / ranking.seconds(library_), ratio});
    record(target_, label_of(input), ratio);
  }

  void finish() const { table_.add_geometric_means(); }

 private:
  Target target_;
  std::string library_;
  std::vector<std::string> rivals_;
  Table table_;
};

Matrix load_square(const std::string& input) {
  Matrix a = load_real(input);
  if (a.rows != a.columns || a.entries() == 0)
    throw std::runtime_error(input + " is not square, or has no entries");
  return a;
}

#ifdef QUARTET_HAS_MKL
constexpr auto kByMkl = mkl_solver;
#else
constexpr Run (*kByMkl)(const LinearSystem&, Vector&) = nullptr;
#endif
template <class Problem>
#ifdef QUARTET_HAS_GRAPHBLAS
constexpr Run (*kByGraphBlas)(const Problem&, Vector&) = graphblas_solver;
#else
constexpr Run (*kByGraphBlas)(const Problem&, Vector&) = nullptr;
#endif

}  // namespace

void compare_conjugate_gradients(const Inputs& inputs) {
  std::cout << "Speed of " << kGradientSteps
            << " steps relative to MKL with its best options, set-up included.\n\n";
  SolverTable table(kConjugateGradients, "MKL", {"MKL"});
  for (const std::string& input : inputs) {
    LinearSystem system{load_square(input), {}, kGradientSteps};
    if (!is_symmetric(system.a)) throw std::runtime_error(input + " is not symmetric");
    for (int i = 0; i < system.a.rows; ++i) system.b.push_back(2 + std::sin(i));
    table.add_row(input, system.a, system, kByMkl);
  }
  table.finish();
}

void compare_pagerank(const Inputs& inputs) {
  std::cout << "Speed relative to the faster peer, set-up included, until the ranks change by less than "
            << kRankTolerance << " or for " << kMostGraphSteps << " steps.\n\n";
  SolverTable table(kPageRank, "GraphBLAS", {"OpenMP", "GraphBLAS"});
  for (const std::string& input : inputs) {
    Web web{load_square(input), {}, kMostGraphSteps};
    web.out_degree.resize(web.links.rows);
    for (const int page : web.links.col) ++web.out_degree[page];
    table.add_row(input, web.links, web, kByGraphBlas<Web>);
  }
  table.finish();
}

void compare_shortest_paths(const Inputs& inputs) {
  std::cout << "Speed relative to the faster peer, set-up included, over " << kMostGraphSteps
            << " rounds. When a search ends, another begins.\n\n";
  SolverTable table(kShortestPaths, "GraphBLAS", {"OpenMP", "GraphBLAS"});
  for (const std::string& input : inputs) {
    Network network{load_square(input), kMostGraphSteps};
    for (double& length : network.edges.val) length = std::abs(length);
    table.add_row(input, network.edges, network, kByGraphBlas<Network>);
  }
  table.finish();
}

}  // namespace quartet::bench
