// A *benchmark* runs all variants on one matrix, in turns, and checks each against the original. A *step* is
// one run of the original's busiest product, with its share of all other foralls.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/compare/input.h"
#include "compiler/compare/program.h"
#include "compiler/compare/progress.h"

namespace quartet::compare {

// A variant is *unused* if no loop followed it. That is no failure.
enum class Status : std::uint8_t { ok, unused, wrong, crashed, timed_out, not_built };

std::string name_of(Status status);

// Medians over the rounds.
struct Figures {
  // For a step. It includes transfers, and packing that is done over and over.
  double seconds = 0, fastest = 0, slowest = 0;
  double execution_seconds = 0;  // without the transfers
  double pack_seconds = 0;       // of the first packing
  // These three are of the busiest product, if there is one.
  std::optional<double> gigaflops, gigabytes_a_second, bytes;
  std::optional<double> speed_up;
  std::optional<double> steps_to_break_even;  // none if it never does
};

struct Result {
  Variant variant;
  Status status = Status::ok;
  std::string note = {};                // why it is not ok
  std::vector<Report> rounds = {};      // one for each timed run
  std::optional<Figures> figures = {};  // if it is ok, once it is ranked

  bool has_failed() const { return status > Status::unused; }
};

struct Benchmark {
  Input input;
  bool is_built_in = false;
  std::string error;  // if the original itself cannot be run; there are then no results
  std::vector<Result> results;
  Report counts;       // of the original, with the work of its products
  std::string checks;  // what the variants had to pass, as a sentence

  bool has_failed() const { return !error.empty() || std::ranges::any_of(results, &Result::has_failed); }
};

// Advances the progress once for each variant and round.
Benchmark run_benchmark(const Program& program, const std::vector<Variant>& variants, const Input& input,
                        const Options& options, Progress& progress);

}  // namespace quartet::compare
