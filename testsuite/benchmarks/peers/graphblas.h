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

// Stored by row, unless it has one column.
class Object {
 public:
  Object(GrB_Type type, long rows, long columns) { check(GrB_Matrix_new(&matrix_, type, rows, columns)); }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() { GrB_Matrix_free(&matrix_); }

  operator GrB_Matrix() const { return matrix_; }

 private:
  GrB_Matrix matrix_ = nullptr;
};

}  // namespace quartet::bench::graphblas
