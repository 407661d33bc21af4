// Where a matrix is made: in the program's own vectors, and maybe only some of its rows, so that no rank ever
// has all of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "quartet/matrix_calls.h"
#include "runtime/support/parts.h"

namespace quartet::matrix {

using Parcel = std::vector<std::byte>;

// One of several equal, consecutive shares of the rows. A matrix has the offsets of these alone, from the
// first.
struct Window {
  int share = 0, shares = 1;
  // If it is set, all shares are made at once, and can divide the parsing of a file. Each gives a parcel for
  // every share, and gets those for itself, joined in the order of their senders.
  std::function<Parcel(const std::vector<Parcel>&)> swap = nullptr;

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
  explicit Destination(const detail::MatrixRef& into, Window own = {})
      : matrix(into), window(std::move(own)) {}
  explicit Destination(Arrays& into, Window own = {}) : Destination(detail::refer_to(into), std::move(own)) {}

  detail::MatrixRef matrix;
  Window window;
};

template <class T>
std::span<T> resize(const detail::VectorRef<T>& vector, std::size_t size) {
  return {vector.resize(vector.vector, size), size};
}

}  // namespace quartet::matrix
