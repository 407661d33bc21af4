// The OpenMP calls that the runtime needs, compiled as part of the user's program.
#pragma once

#include <omp.h>

#include <cstdint>

#include "quartet/pool.h"
#include "quartet/team.h"

// Each library keeps its own, as two may use different OpenMP runtimes.
#pragma GCC visibility push(hidden)
namespace quartet {

inline void launch_openmp(int threads, Team::Task task, const void* context) {
  const std::uint32_t float_modes = quartet_fork();
#pragma omp parallel num_threads(threads)
  quartet_run_task(float_modes, task, context, omp_get_thread_num(), omp_get_num_threads());
  quartet_join(float_modes);
}

inline void openmp_barrier() {
#pragma omp barrier
}

inline Team openmp_team(int threads = omp_get_max_threads()) {
  return {threads > 1 && detail::has_lost_pool() ? 1 : threads, launch_openmp};
}

// For a loop that asks for so many, or with 0 for the usual number. `is_shared` as under `omp for`.
inline QuartetThreads openmp_threads(int wanted, bool is_shared) {
  QuartetThreads threads = {1, launch_openmp, openmp_barrier, omp_get_level() > 0, 0, nullptr};
  if (threads.is_in_team) threads.thread_number = omp_get_thread_num();
  if (!threads.is_in_team && !is_shared)
    threads.count = openmp_team(wanted > 0 ? wanted : omp_get_max_threads()).threads();
  if (is_shared && omp_get_num_threads() > 1) {
    detail::Workshare* workshare = nullptr;
#pragma omp single copyprivate(workshare)
    workshare = quartet_open_workshare(omp_get_num_threads());
    threads.workshare = workshare;
  }
  return threads;
}

// LLVM's OpenMP library starts afresh in a child. GCC's would wait there for the parent's threads.
#ifndef KMP_VERSION_MAJOR
namespace detail {

// A pool may have been made larger by a `num_threads` clause.
inline Team widest_openmp_team() {
  constexpr int kMostAskedFor = 64;
  if (omp_get_level() > 0) return {};
  return openmp_team(omp_get_max_threads() > kMostAskedFor ? omp_get_max_threads() : kMostAskedFor);
}
inline bool dismiss_openmp_pool() { return omp_pause_resource_all(omp_pause_soft) == 0; }

// One for each program or shared library, as any of these may be unloaded.
inline const ForkGuard kForkGuard(widest_openmp_team, dismiss_openmp_pool);

}  // namespace detail
#endif

}  // namespace quartet
#pragma GCC visibility pop
