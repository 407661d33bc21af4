#include "compiler/compare/ranking.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace quartet::compare {
namespace {

using Line = ReportLine;
using Measure = std::function<double(const Report&)>;

// A clause is advised only if it beats auto by this factor, since less is mostly noise.
constexpr double kWorthAClause = 1.05;
// Keeps quotients finite where the clock saw nothing.
constexpr double kShortestTime = 1e-9;
constexpr double kGiga = 1e9;

std::vector<double> sorted(const Result& result, const Measure& measure) {
  std::vector<double> values;
  std::ranges::transform(result.rounds, std::back_inserter(values), measure);
  std::ranges::sort(values);
  return values;
}

double median(const Result& result, const Measure& measure) {
  const std::vector<double> values = sorted(result, measure);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double first_packing(const Report& report) {
  double seconds = 0;
  for (const Line& line : report) seconds += line.pack_seconds / std::max(line.packs + line.refreshes, 1.0);
  return seconds;
}

double execution(const Report& report) {
  return std::max(
      total(report, &Line::run_seconds) + total(report, &Line::pack_seconds) - first_packing(report),
      kShortestTime);
}

double with_transfers(const Report& report) {
  return execution(report) + total(report, &Line::transfer_seconds);
}

Place busiest_place(const Report& counts) {
  return std::ranges::max(counts, {},
                          [](const Line& line) { return std::pair(line.operations, line.run_seconds); })
      .place;
}

class Metrics {
 public:
  Metrics(const Report& counts, const Place& busiest, bool is_built_in)
      : busiest_(busiest), counts_(lines_at(counts, busiest)), is_built_in_(is_built_in) {}

  double original_steps() const { return total(counts_, &Line::runs); }

  Figures figures_of(const Result& result) const {
    Figures figures;
    const Measure step_time = [&](const Report& report) { return with_transfers(report) / steps(report); };
    figures.seconds = median(result, step_time);
    figures.fastest = sorted(result, step_time).front();
    figures.slowest = sorted(result, step_time).back();
    figures.execution_seconds =
        median(result, [&](const Report& report) { return execution(report) / steps(report); });
    figures.pack_seconds = median(result, first_packing);
    if (in_a_step(&Line::matrix_bytes) == 0) return figures;

    const double product_seconds = median(
        result, [&](const Report& report) { return execution(lines_at(report, busiest_)) / steps(report); });
    figures.bytes = matrix_bytes(result.rounds.front());
    figures.gigaflops = in_a_step(&Line::operations) / product_seconds / kGiga;
    figures.gigabytes_a_second = (*figures.bytes + in_a_step(&Line::vector_bytes)) / product_seconds / kGiga;
    return figures;
  }

  // What advice should make least, for all loops or for one sparse loop. The dense loops always count, since
  // some strategies fuse them, and the sparse loop then has their time.
  double cost(const Result& result, const Place* place = nullptr) const {
    return median(result, [&](const Report& report) {
      Report lines = report;
      std::erase_if(lines, [&](const Line& line) {
        return place != nullptr && line.place != *place && line.is_sparse();
      });
      return (with_transfers(lines) + (is_built_in_ ? 0 : first_packing(lines))) / steps(report);
    });
  }

 private:
  // A solver may take a few more or fewer than the original did.
  double steps(const Report& report) const {
    const double runs = total(lines_at(report, busiest_), &Line::runs);
    return runs > 0 ? runs : original_steps();
  }

  double in_a_step(double Line::* count) const { return total(counts_, count) / original_steps(); }

  // The mean over the steps, of the copy that was run from or else of the program's own arrays.
  double matrix_bytes(const Report& report) const {
    double bytes = 0;
    for (const Line& line : lines_at(report, busiest_)) {
      const bool is_copy = line.bytes > 0 && (line.packs > 0 || line.target == "device" ||
                                              (line.is_sparse() && line.format != "csr"));
      bytes += line.runs * (is_copy ? line.bytes * line.ranks : in_a_step(&Line::matrix_bytes));
    }
    return bytes / steps(report);
  }

  Place busiest_;
  Report counts_;
  bool is_built_in_;
};

void compare_with_original(std::vector<Result>& results) {
  const std::optional<Figures> original = results.front().figures;
  for (Result& result : results) {
    if (!original || !result.figures) continue;
    Figures& figures = *result.figures;
    figures.speed_up = original->seconds / figures.seconds;
    if (figures.seconds < original->seconds)
      figures.steps_to_break_even =
          std::max(std::ceil(figures.pack_seconds / (original->seconds - figures.seconds)), 1.0);
  }
}

// Whether a variant that is clearly behind the first by its median was as fast in some round.
bool is_too_noisy(const std::vector<Result>& ranked) {
  const std::optional<Figures>& first = ranked.front().figures;
  return llvm::any_of(ranked, [&](const Result& other) {
    return first && other.figures && other.figures->seconds > kWorthAClause * first->seconds &&
           other.figures->fastest <= first->slowest;
  });
}

// Null if there is no candidate.
const Result* cheapest(const std::vector<const Result*>& candidates, const Metrics& metrics,
                       const Place* place) {
  const auto best = std::ranges::min_element(candidates, {}, [&](const Result* result) {
    return metrics.cost(*result, place) * (result->variant.strategy.is_auto() ? 1 : kWorthAClause);
  });
  return best != candidates.end() ? *best : nullptr;
}

// Then a difference in their times is noise.
bool run_alike(const Result& first, const Result& second, const Place& place) {
  const auto way = [](const Line& line) {
    return std::tie(line.format, line.enumeration, line.distribution);
  };
  return std::ranges::equal(lines_at(first.rounds.front(), place), lines_at(second.rounds.front(), place), {},
                            way, way);
}

std::string describe(const Hardware& hardware) {
  std::string text = "OMP_NUM_THREADS=" + std::to_string(hardware.threads);
  if (hardware.ranks > 0) text += " mpirun -n " + std::to_string(hardware.ranks);
  if (!hardware.options().empty()) text += ", built with " + llvm::join(hardware.options(), " ");
  return text;
}

// The hardware is chosen for the whole program, and then a strategy for each of its sparse loops.
void advise(Ranking& ranking, const Metrics& metrics) {
  std::vector<const Result*> valid;
  for (const Result& result : ranking.results)
    if (result.figures) valid.push_back(&result);
  const Result* const overall_best = cheapest(valid, metrics, nullptr);
  if (overall_best == nullptr || overall_best->variant.is_original) {
    const bool is_packing = overall_best != nullptr && overall_best != valid.front();
    ranking.conclusion =
        is_packing ? "No variant repays its packing in so few runs." : "No variant beats the original here.";
    return;
  }
  std::set<Place> places = {ranking.busiest};
  for (const Line& line : overall_best->rounds.front())
    if (line.is_sparse()) places.insert(line.place);
  for (const Place& place : places) {
    std::vector<const Result*> candidates = valid;
    std::erase_if(candidates, [&](const Result* result) {
      const Variant& variant = result->variant;
      return variant.is_original || variant.hardware != overall_best->variant.hardware ||
             llvm::none_of(lines_at(result->rounds.front(), place),
                           [&](const Line& line) { return variant.is_followed_by(line); });
    });
    const Result* const best = cheapest(candidates, metrics, &place);
    if (best == nullptr) continue;
    const bool is_like_auto = llvm::any_of(candidates, [&](const Result* other) {
      return other->variant.strategy.is_auto() && run_alike(*other, *best, place);
    });
    ranking.advice.push_back(
        {place, "#pragma sparse forall" + (is_like_auto ? "" : " " + best->variant.strategy.clauses())});
  }
  ranking.conclusion =
      "Best with " + describe(overall_best->variant.hardware) + (ranking.advice.empty() ? "." : ":");
}

}  // namespace

Ranking rank(Benchmark benchmark) {
  Ranking ranking{std::move(benchmark)};
  if (!ranking.error.empty()) return ranking;
  ranking.busiest = busiest_place(ranking.counts);
  const Metrics metrics(ranking.counts, ranking.busiest, ranking.is_built_in);
  ranking.steps = std::lround(metrics.original_steps());
  for (Result& result : ranking.results)
    if (result.status == Status::ok) result.figures = metrics.figures_of(result);
  compare_with_original(ranking.results);
  std::ranges::sort(ranking.results, {}, [](const Result& result) {
    const Variant& variant = result.variant;
    return std::tuple(result.status, result.figures ? result.figures->seconds : 0, variant.name(),
                      variant.hardware.ranks, variant.hardware.threads);
  });
  ranking.is_too_noisy = is_too_noisy(ranking.results);
  advise(ranking, metrics);
  return ranking;
}

}  // namespace quartet::compare
