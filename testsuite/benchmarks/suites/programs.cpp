// Whole programs in several sources, from start to exit, with `forall` alone against their OpenMP builds.
#include <array>
#include <cmath>
#include <iterator>
#include <sstream>

#include "testsuite/benchmarks/benchmark.h"
#include "testsuite/benchmarks/launch.h"
#include "testsuite/benchmarks/scoreboard.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

constexpr int kRounds = 3;
// A solver that stops short of convergence magnifies the differences in rounding.
constexpr double kTolerance = 1e-4;
constexpr Target kAgainstOpenmp = {.work = "Whole programs, against OpenMP", .mean = 2, .worst = 1};

}  // namespace

void compare_programs(const Inputs& inputs) {
  Table table("Program", {{"OpenMP, s", 2, false}, {"Quartet, s", 2, false}, {"Speed-up"}});
  for (const std::string& input : inputs) {
    std::istringstream words(input);
    std::string name;
    words >> name;
    const std::vector<std::string> arguments(std::istream_iterator<std::string>(words), {});
    const std::array<std::string, 2> builds = {name + "-openmp", name + "-quartet"};
    std::array<std::vector<double>, 2> seconds, printed;
    for (int round = 0; round < kRounds; ++round) {
      for (std::size_t k = 0; k < builds.size(); ++k)
        seconds[k].push_back(seconds_for(
            [&] { printed[k] = launch(name == "slabs" ? kOnRanks : kOnThreads, builds[k], arguments); }));
      if (printed[0].empty() || printed[1].empty()) throw std::runtime_error("no program is named " + name);
      if (!(std::abs(printed[0][0] - printed[1][0]) <= kTolerance * std::abs(printed[0][0])))
        throw std::runtime_error("the two builds of " + input + " disagree");
    }
    const double openmp = median(seconds[0]), quartet = median(seconds[1]);
    table.add_row(input, {openmp, quartet, openmp / quartet});
    record(kAgainstOpenmp, input, openmp / quartet);
  }
  table.add_geometric_means();
}

}  // namespace quartet::bench
