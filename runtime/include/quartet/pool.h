// The library's side of quartet/openmp.h. A *pool* is the threads that OpenMP keeps for one thread's regions.
#pragma once

#include <cstdint>

#include "quartet/team.h"

namespace quartet::detail {

// Whether the calling thread came through a fork() that left its pool of OpenMP threads behind.
bool has_lost_pool();

// While it lives, the library looks after the forking thread's pool on each fork().
class ForkGuard {
 public:
  // `dismiss` ends the threads of the calling thread's pool, unless it returns false.
  ForkGuard(Team (*team)(), bool (*dismiss)());
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();

  Team (*const widest_team)();
  bool (*const dismiss_pool)();
};

}  // namespace quartet::detail
