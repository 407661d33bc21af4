#include "runtime/plans/choice.h"

#include <algorithm>
#include <cmath>

namespace quartet::detail {
namespace {

// Forecasts are rough, so a copy must promise at least this saving.
constexpr double kLeastSaving = 0.05;
// Between formats, the time of packing is weighed against that of this many runs.
constexpr double kTypicalRuns = 200;

double lifetime_cost(const formats::Cost& cost) { return cost.pack + kTypicalRuns * cost.run; }

std::string whole(double number) { return std::to_string(std::lround(std::ceil(number))); }

}  // namespace

Choice choose_format(const formats::MatrixView& matrix, int threads) {
  Choice best;
  best.reason = "no packed format would be faster than the arrays in place";
  for (const formats::Format& format : formats::packed_formats()) {
    if (!format.supports(matrix.semiring, matrix.scalar)) continue;
    const formats::Cost cost = format.estimate(matrix, threads);
    if (1 - cost.run < kLeastSaving) continue;
    if (best.format != nullptr && lifetime_cost(cost) >= lifetime_cost(best.cost)) continue;
    best.format = &format;
    best.cost = cost;
    best.reason = std::string(format.name) + " should take " + whole(100 * cost.run) +
                  "% of the time in place, and repay its packing in " + whole(cost.pack / best.saving()) +
                  " runs";
  }
  return best;
}

const formats::Format* find_format(std::string_view name) {
  const auto all = formats::packed_formats();
  const auto found = std::ranges::find(all, name, &formats::Format::name);
  return found != all.end() ? &*found : nullptr;
}

}  // namespace quartet::detail
