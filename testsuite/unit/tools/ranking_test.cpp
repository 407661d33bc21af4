// Rankings of made-up timings.
#include <gtest/gtest.h>

#include "compiler/compare/table.h"

namespace quartet::compare {
namespace {

// Of the original and of one variant, with the seconds of their rounds.
bool is_called_noisy(const std::vector<std::vector<double>>& seconds) {
  Benchmark benchmark;
  for (const std::vector<double>& rounds : seconds) {
    Result result;
    result.variant.is_original = benchmark.results.empty();
    for (const double round : rounds) {
      ReportLine& line = result.rounds.emplace_back().emplace_back();
      line.runs = 1;
      line.run_seconds = round;
    }
    benchmark.results.push_back(result);
  }
  benchmark.counts = benchmark.results.front().rounds.front();
  return as_text(tabulate(rank(benchmark))).find("too noisy to rank") != std::string::npos;
}

TEST(RankingTest, SaysWhenRoundsContradictTheMedians) {
  EXPECT_TRUE(is_called_noisy({{1.2, 2, 2.1}, {0.9, 1, 1.3}}));
  EXPECT_FALSE(is_called_noisy({{1.4, 2, 9}, {0.9, 1, 1.3}}));
}

TEST(RankingTest, ATieIsNotNoise) { EXPECT_FALSE(is_called_noisy({{1, 1.02, 1.03}, {1, 1.01, 1.02}})); }

}  // namespace
}  // namespace quartet::compare
