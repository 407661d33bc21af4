#include "runtime/plans/choice.h"

#include <algorithm>
#include <cmath>

#include "runtime/formats/cost_model.h"

namespace quartet::detail {
namespace {

// Forecasts are rough, so a copy must promise at least this saving.
constexpr double kLeastSaving = 0.05;
// A thread with less to do than this, in the nanoseconds of a forecast, saves less than waking it costs.
constexpr double kLeastTimePerThread = 1500;

std::string whole(double number) { return std::to_string(std::lround(std::ceil(number))); }

}  // namespace

Choice choose_format(const formats::MatrixView& matrix, int threads) {
  const auto [format, cost] = formats::cheapest_format(matrix, threads);
  if (1 - cost.run < kLeastSaving)
    return {nullptr, {}, "no packed format would be faster than the arrays in place"};
  const double in_place_time = formats::csr_time(matrix, formats::survey(matrix));
  const double time = cost.run * in_place_time;
  const auto useful_threads = static_cast<int>(std::clamp<double>(time / kLeastTimePerThread, 1, threads));
  return {format, cost,
          std::string(format->name) + " should take " + whole(100 * cost.run) +
              "% of the time in place, and repay its packing in " + whole(cost.pack / (1 - cost.run)) +
              " runs",
          useful_threads, in_place_time};
}

}  // namespace quartet::detail
