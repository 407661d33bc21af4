// The figures of a race, and what to do about them. A *step* is one run of the original's busiest product,
// with its share of all other foralls.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/compare/race.h"

namespace quartet::compare {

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

struct Standing {
  Runner runner;
  std::optional<Figures> figures = {};  // if it is ok
};

struct Advice {
  Place place;
  std::string directive;
};

struct Standings {
  Race race;
  std::vector<Standing> list;  // the fastest first, and those that are not ok last
  Place busiest;
  long steps = 0;  // in a run of the original
  std::string verdict;
  std::vector<Advice> advice;
};

// Advice for the user's own program counts its packing. That for the built-in product is for a long hold.
Standings rank(Race race, bool is_built_in);

}  // namespace quartet::compare
