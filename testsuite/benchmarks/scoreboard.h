// Gathers the suites' figures, to set them beside the project's targets when all have run.
#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace quartet::bench {

// For a figure that was not measured, or a target that is not set.
inline constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

struct Target {
  std::string_view work;
  double mean = kNone;  // geometric
  double worst = kNone;
  bool is_cost = false;  // lower is better
  // The share of the figures that may miss the target. The worst case is the worst of the others.
  double excused = 0;
  bool is_charted = false;
};

struct Score {
  struct Figure {
    std::string label;
    double value;
  };

  Target target;
  std::vector<Figure> figures;
};

// Ignores kNone.
void record(const Target& target, const std::string& label, double value);

// In the order of their first figures.
const std::vector<Score>& scores();

void print_scoreboard();

}  // namespace quartet::bench
