// Where a matrix is made: in the program's own vectors, and maybe only some of its rows, so that no rank ever
// has all of it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "quartet/matrix_calls.h"
#include "runtime/support/parts.h"

namespace quartet::matrix {

// One of several equal, consecutive shares of the rows. A matrix has the offsets of these alone, from the
// first.
struct Window {
  int share = 0, shares = 1;

  detail::Range of(std::int64_t rows) const { return detail::share_of(rows, share, shares); }
};

// The library's own matrix. It makes no quartet::Matrix, whose layout is the program's business.
struct Arrays {
  int rows = 0, columns = 0;
  std::vector<int> row, col;
  std::vector<double> val, imag;

  int entries() const { return static_cast<int>(col.size()); }
};

struct Destination {
  explicit Destination(const detail::MatrixRef& into, Window own = {}) : matrix(into), window(own) {}
  explicit Destination(Arrays& into, Window own = {}) : Destination(detail::refer_to(into), own) {}

  detail::MatrixRef matrix;
  Window window;
};

template <class T>
std::span<T> resize(const detail::VectorRef<T>& vector, std::size_t size) {
  return {vector.resize(vector.vector, size), size};
}

}  // namespace quartet::matrix
