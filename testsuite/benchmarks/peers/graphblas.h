// SuiteSparse:GraphBLAS, for the suites that compare with it.
#pragma once

#include <stdexcept>
#include <string>

extern "C" {
#include <GraphBLAS.h>
}

namespace quartet::bench::graphblas {

inline void check(GrB_Info info) {
  if (info != GrB_SUCCESS) throw std::runtime_error("GraphBLAS failed with status " + std::to_string(info));
}

inline void initialise() {
  static const GrB_Info initialised = GrB_init(GrB_NONBLOCKING);
  check(initialised);
}

}  // namespace quartet::bench::graphblas
