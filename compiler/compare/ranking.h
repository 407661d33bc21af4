// The figures of a benchmark, and what to do about them.
#pragma once

#include "compiler/compare/benchmark.h"

namespace quartet::compare {

struct Advice {
  Place place;
  std::string directive;
};

// The fastest result comes first, and those that are not ok last.
struct Ranking : Benchmark {
  Place busiest = {};
  long steps = 0;  // in a run of the original
  std::string conclusion = {};
  std::vector<Advice> advice = {};
  bool is_too_noisy = false;  // to tell which is first
};

// Advice for the user's own program counts its packing. That for the built-in product is for a long hold.
Ranking rank(Benchmark benchmark);

}  // namespace quartet::compare
