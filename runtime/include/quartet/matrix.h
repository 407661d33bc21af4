// A plain CSR matrix, read from a file or generated. Programs that use it link quartet_matrix.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "quartet/matrix_calls.h"
#include "quartet/team.h"
#include "quartet/vector.h"
#ifdef _OPENMP
#include "quartet/openmp.h"
#endif

namespace quartet {

// what() is "FILE:LINE: cause", or "FILE: cause" where no one line is at fault.
class MatrixError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

inline void throw_if_failed(const char* fault) {
  if (fault != nullptr) throw MatrixError(fault);
}

}  // namespace detail

// Appends the entries of a row to a list that is empty. Under --mpi one rank calls it for each row, and the
// root too if the program uses is_root().
using RowMaker = std::function<void(int row, std::vector<RowEntry>& entries)>;

// Under --mpi all ranks make a matrix together, and each keeps the entries of its own rows.
#ifdef _QUARTET_MPI
inline namespace on_ranks {
#endif

// Row i holds the entries row[i] to row[i + 1] - 1, and columns count from 0. A loaded matrix lists each row
// by rising column, with duplicates in the order of the file; stored zeros are entries too. Rows, columns and
// entries are each limited to what an int holds.
struct Matrix {
  int rows = 0;
  int columns = 0;
  Vector<int> row = {0};
  Vector<int> col;
  Vector<double> val;   // the real parts; ones for a pattern
  Vector<double> imag;  // the imaginary parts; empty unless the matrix is complex

  int entries() const { return static_cast<int>(col.size()); }
};

// `spec` is a Matrix Market or Harwell/Rutherford-Boeing file (plain, compressed or in a SuiteSparse archive)
// or a generator such as "stencil27:100" or "rmat:20,weighted,seed=3". Symmetric forms are expanded. The
// result does not depend on the team. Throws MatrixError.
#ifdef _OPENMP
inline Matrix load_matrix(const std::string& spec, const Team& team = openmp_team()) {
#else
inline Matrix load_matrix(const std::string& spec, const Team& team = Team()) {
#endif
  Matrix matrix;
#ifdef _QUARTET_MPI
  detail::throw_if_failed(detail::read_matrix_on_ranks(spec.c_str(), team, detail::refer_to(matrix)));
#else
  detail::throw_if_failed(detail::read_matrix(spec.c_str(), team, detail::refer_to(matrix)));
#endif
  return matrix;
}

// Entries keep the order in which they are given. Throws MatrixError.
inline Matrix assemble_matrix(int rows, int columns, const RowMaker& make_row) {
  std::vector<RowEntry> entries;
  auto make = [&](int row) {
    entries.clear();
    make_row(row, entries);
    return detail::ArrayView<RowEntry>{entries.data(), entries.size()};
  };
  const auto call = [](void* object, int row) { return (*static_cast<decltype(make)*>(object))(row); };
  Matrix matrix;
#ifdef _QUARTET_MPI
  detail::throw_if_failed(
      detail::make_matrix_on_ranks(rows, columns, {&make, call}, detail::refer_to(matrix)));
#else
  detail::throw_if_failed(detail::make_matrix(rows, columns, {&make, call}, detail::refer_to(matrix)));
#endif
  return matrix;
}

// Writes a Matrix Market file whose values read back exactly. `form` is the end of its banner, such as
// "coordinate pattern symmetric"; by default it is general coordinates. The file appears whole or not at all.
// Throws MatrixError, also if the form would lose anything.
inline void save_matrix(const Matrix& matrix, const std::string& path, const std::string& form = {}) {
  detail::throw_if_failed(detail::write_matrix(detail::view_of(matrix), path.c_str(), form.c_str()));
}

#ifdef _QUARTET_MPI
}  // namespace on_ranks
#endif

}  // namespace quartet
