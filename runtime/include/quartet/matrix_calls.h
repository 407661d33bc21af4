// The library's side of quartet/matrix.h. No container, string or exception of the standard library crosses
// it, as their layouts depend on how a program is built.
#pragma once

#include <cstddef>

#include "quartet/team.h"

namespace quartet {

struct RowEntry {
  int column;
  double value;
};

namespace detail {

// One of the program's vectors, which the library fills in place. Both calls return its data.
template <class T>
struct VectorRef {
  void* vector;
  T* (*reserve)(void* vector, std::size_t size);
  T* (*resize)(void* vector, std::size_t size);
};

// The vectors start empty.
struct MatrixRef {
  int *rows, *columns;
  VectorRef<int> row, col;
  VectorRef<double> val, imag;
};

template <class T>
struct ArrayView {
  const T* data;
  std::size_t size;
};

struct MatrixView {
  int rows, columns;
  ArrayView<int> row, col;
  ArrayView<double> val, imag;
};

// The entries are valid until the next call.
struct RowSource {
  void* object;
  ArrayView<RowEntry> (*make)(void* object, int row);
};

// Each returns null, or else what went wrong, which is valid until the thread's next call.
const char* read_matrix(const char* spec, const Team& team, const MatrixRef& into);
const char* read_matrix_on_ranks(const char* spec, const Team& team, const MatrixRef& into);
const char* make_matrix(int rows, int columns, RowSource source, const MatrixRef& into);
const char* make_matrix_on_ranks(int rows, int columns, RowSource source, const MatrixRef& into);
const char* write_matrix(const MatrixView& matrix, const char* path, const char* form);

template <class Vector>
VectorRef<typename Vector::value_type> refer_to_vector(Vector& vector) {
  vector.clear();
  return {&vector,
          [](void* own, std::size_t size) {
            static_cast<Vector*>(own)->reserve(size);
            return static_cast<Vector*>(own)->data();
          },
          [](void* own, std::size_t size) {
            static_cast<Vector*>(own)->resize(size);
            return static_cast<Vector*>(own)->data();
          }};
}

template <class AnyMatrix>
MatrixRef refer_to(AnyMatrix& matrix) {
  return {&matrix.rows,
          &matrix.columns,
          detail::refer_to_vector(matrix.row),
          detail::refer_to_vector(matrix.col),
          detail::refer_to_vector(matrix.val),
          detail::refer_to_vector(matrix.imag)};
}

template <class AnyMatrix>
MatrixView view_of(const AnyMatrix& matrix) {
  return {matrix.rows,
          matrix.columns,
          {matrix.row.data(), matrix.row.size()},
          {matrix.col.data(), matrix.col.size()},
          {matrix.val.data(), matrix.val.size()},
          {matrix.imag.data(), matrix.imag.size()}};
}

}  // namespace detail
}  // namespace quartet
