// A *race* runs all variants on one matrix, in turns, and checks each against the original.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/compare/program.h"
#include "compiler/compare/progress.h"
#include "compiler/compare/subject.h"

namespace quartet::compare {

// A variant is *unused* if no loop followed it. That is no failure.
enum class Status : std::uint8_t { ok, unused, wrong, crashed, timed_out, not_built };

std::string name_of(Status status);

struct Runner {
  Variant variant;
  Status status = Status::ok;
  std::string note = {};            // why it is not ok
  std::vector<Report> rounds = {};  // one for each timed run
};

struct Race {
  Subject subject;
  std::string error;  // if the original itself cannot be run; there are then no runners
  std::vector<Runner> runners;
  Report counts;       // of the original, with the work of its products
  std::string checks;  // what the variants had to pass, as a sentence

  bool has_failure() const;
};

// Advances the progress once for each variant and round.
Race run_race(const Workshop& workshop, const Program& program, const std::vector<Variant>& variants,
              const Subject& subject, const driver::Comparison& wanted, Progress& progress);

}  // namespace quartet::compare
