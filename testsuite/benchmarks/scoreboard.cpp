#include "testsuite/benchmarks/scoreboard.h"

#include <algorithm>
#include <cmath>
#include <iostream>

#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

constexpr int kWorkWidth = 72;

std::vector<Score> all_scores;

void add_score(Table& table, const Score& score) {
  const Target& target = score.target;
  const auto is_worse = [&](double one, double other) { return target.is_cost ? one > other : one < other; };
  std::vector<Score::Figure> figures = score.figures;
  std::ranges::sort(figures, is_worse, &Score::Figure::value);
  const auto count = static_cast<double>(figures.size());
  const Score::Figure& worst = figures[static_cast<std::size_t>(target.excused * count)];

  std::vector<double> values;
  for (const Score::Figure& figure : figures) values.push_back(figure.value);
  const double mean = geometric_mean(values);
  const bool misses = is_worse(mean, target.mean) || is_worse(worst.value, target.worst);
  table.add_row(std::string(target.work), {count, mean, target.mean, worst.value, target.worst},
                {misses ? "no" : "yes", worst.label});
}

}  // namespace

void record(const Target& target, const std::string& label, double value) {
  if (std::isnan(value)) return;
  auto score =
      std::ranges::find(all_scores, target.work, [](const Score& known) { return known.target.work; });
  if (score == all_scores.end()) score = all_scores.insert(score, {target, {}});
  score->figures.push_back({label, value});
}

const std::vector<Score>& scores() { return all_scores; }

void print_scoreboard() {
  if (all_scores.empty()) return;
  std::cout << "\n## Targets\n\nSpeeds are relative to the fastest peer on each matrix, unless the row says "
               "otherwise. A cost should be low.\n\n";
  Table table("Work",
              {{"Cases", 0}, {"Geometric mean"}, {"Target"}, {"Worst"}, {"Target"}, {"Met"}, {"Worst case"}},
              kWorkWidth);
  for (const Score& score : all_scores) add_score(table, score);
}

}  // namespace quartet::bench
