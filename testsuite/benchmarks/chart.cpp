#include "testsuite/benchmarks/chart.h"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "compiler/pictures/charts.h"
#include "runtime/support/output_file.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {

void write_chart(std::span<const Score> scores, const std::string& path) {
  std::vector<pictures::Bar> bars;
  const auto add_bar = [&](const std::string& name, double speed, bool is_baseline) {
    bars.push_back({name, speed, speed, speed, with_decimals(speed, 2), is_baseline});
  };
  for (const Score& score : scores) {
    if (!score.target.is_charted) continue;
    add_bar(std::string(score.target.work) + ": the fastest peer", 1, true);
    std::vector<Score::Figure> figures = score.figures;
    std::ranges::sort(figures, std::greater(), &Score::Figure::value);
    for (const auto& [label, speed] : figures) add_bar(label, speed, false);
  }
  if (bars.empty()) throw std::runtime_error("there is nothing to chart: run the suite 'large' or 'real'");

  detail::OutputFile(path).commit(pictures::bar_chart("Speed over the fastest peer on each matrix", bars));
}

}  // namespace quartet::bench
