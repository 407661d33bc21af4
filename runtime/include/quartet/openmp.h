// The OpenMP calls that the runtime needs, compiled as part of the user's program.
#pragma once

#include <omp.h>

#include "quartet/team.h"

namespace quartet {

inline void launch_openmp(int threads, Team::Task task, const void* context) {
#pragma omp parallel num_threads(threads)
  task(context, omp_get_thread_num(), omp_get_num_threads());
}

inline void openmp_barrier() {
#pragma omp barrier
}

inline Team openmp_team(int threads = omp_get_max_threads()) { return {threads, launch_openmp}; }

}  // namespace quartet
