// How the benchmarks time a forall with its packed copy, and without one.
#pragma once

#include <algorithm>
#include <utility>

#include "runtime/support/settings.h"
#include "testsuite/benchmarks/benchmark.h"

namespace quartet::bench {

// More than `auto` waits before it packs a matrix of this size, or levels a sweep.
inline int runs_before_packing(long entries) {
  return static_cast<int>(std::clamp(200'000'000 / (entries + 1), 250L, 5000L));
}

// As the first runs on a matrix are, and all of those on one whose pattern keeps changing.
inline Run with_no_plan(Run run) {
  return [run = std::move(run)] {
    const std::size_t budget = std::exchange(detail::settings().plan_bytes, 0);
    run();
    detail::settings().plan_bytes = budget;
  };
}

}  // namespace quartet::bench
