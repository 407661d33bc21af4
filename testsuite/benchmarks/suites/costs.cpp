// What plans and foralls cost, apart from their runs.
#include <algorithm>
#include <array>
#include <iostream>

#include "testsuite/benchmarks/long_hold.h"
#include "testsuite/benchmarks/peers/peers.h"
#include "testsuite/benchmarks/scoreboard.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

constexpr Target kPack = {.work = "Cost of packing, in plain products", .worst = 15, .is_cost = true};
constexpr Target kPackGraph = {
    .work = "Cost of packing a graph, in plain products", .worst = 30, .is_cost = true};
constexpr Target kRefresh = {
    .work = "Cost of refreshing values, in plain products", .worst = 4, .is_cost = true};
constexpr Target kSingleRun = {
    .work = "Cost of a first run, over one with no plan", .worst = 1.1, .is_cost = true};
constexpr Target kTinyRun = {
    .work = "Cost added to a run on a tiny matrix, in microseconds", .worst = 1, .is_cost = true};

constexpr int kTrials = 3;
// Between two changes. With fewer, a plan would rightly stay on the user's arrays.
constexpr int kRunsBetweenChanges = 32;

bool is_graph(const std::string& input) {
  return input.starts_with("rmat:") || input.starts_with("geometric:") || input.starts_with("random:");
}

struct SetUp {
  double pack_seconds, refresh_seconds;
};

// What the first run of a hold, and the first after a change, take beyond any other: the medians of a few
// trials.
SetUp time_set_up(Product& product) {
  const Run run = [&] { multiply_by_forall(product); };
  std::vector<double> packs(kTrials), refreshes(kTrials);
  for (int trial = 0; trial < kTrials; ++trial) {
    const Hold hold = long_hold(product.values);
    const double first = seconds_for(run),
                 usual = seconds_for(run, kRunsBetweenChanges) / kRunsBetweenChanges;
    for (double& value : product.values) value = -value;
    packs[trial] = first - usual;
    refreshes[trial] = seconds_for(run) - usual;
    for (double& value : product.values) value = -value;
  }
  return {median(packs), median(refreshes)};
}

// The end of the hold drops the plan, so each run is a first.
Contender first_runs(Product& product) {
  return {"first", [&product](const Use& use) {
            use([&] {
              const Hold hold(product.values);
              multiply_by_forall(product);
            });
          }};
}

}  // namespace

void measure_set_up(const Inputs& inputs) {
  std::cout
      << "Under auto. Packing and refreshing include the inspection, and count in OpenMP products. The last "
         "column is\nthe time of a first run over that of one with no plan.\n\n";
  Table table("Matrix", {{"OpenMP ms", 3, false}, {"Pack", 1}, {"Refresh", 1}, {"First run"}});
  for (const std::string& input : inputs) {
    Product product(load_real(input));
    const std::array contenders = {plain_openmp(product.operands()), unplanned_on_pointers(product),
                                   first_runs(product)};
    const std::vector<Timing> timings = benchmark(contenders, product.verifier());
    const double plain = timings[0].run_seconds, single_run = timings[2].run_seconds / timings[1].run_seconds;
    const auto [pack, refresh] = time_set_up(product);
    const std::string label = label_of(input);
    table.add_row(label, {plain * 1e3, pack / plain, refresh / plain, single_run});
    record(is_graph(input) ? kPackGraph : kPack, label, pack / plain);
    record(kRefresh, label, refresh / plain);
    record(kSingleRun, label, single_run);
  }
  table.add_geometric_means();
}

void measure_overhead(const Inputs& inputs) {
  std::cout << "Microseconds for y = A x: the serial loop's, and what a forall adds to them.\n\n";
  Table table("Matrix", {{"Entries", 0}, {"Serial", 3}, {"Added", 3}});
  for (const std::string& input : inputs) {
    Product product(load_real(input));
    const Contender serial = {"serial", [&](const Use& use) { use([&] { multiply_serially(product); }); }};
    const std::vector<Timing> timings =
        benchmark(std::array{serial, forall_in(nullptr, product)}, product.verifier());
    const double plain = timings[0].run_seconds * 1e6, added = timings[1].run_seconds * 1e6 - plain;
    table.add_row(label_of(input), {static_cast<double>(product.a.entries()), plain, added});
    record(kTinyRun, label_of(input), added);
  }
}

}  // namespace quartet::bench
