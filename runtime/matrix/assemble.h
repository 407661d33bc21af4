// The two ways to make a matrix: from entries in any order, and row by row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/matrix/window.h"
#include "runtime/support/parts.h"

namespace quartet::matrix {

struct Entry {
  int row;
  int column;
  double value;
};

// A *piece* is a run of entries that one thread handles at a time.
using Piece = std::vector<Entry>;

// What an entry off the diagonal implies at the opposite position.
enum class Mirror : std::uint8_t { none, same, negated };

// Whether an entry, or with `is_mirrored` its mirror, lies in these rows.
inline bool reaches(const Entry& entry, detail::Range rows, bool is_mirrored) {
  const auto is_inside = [&](int index) { return index >= rows.first && index < rows.end; };
  return is_inside(entry.row) || (is_mirrored && is_inside(entry.column));
}

// The arrays of a matrix that is being made.
struct Csr {
  std::span<int> row, col;
  std::span<double> val;
};

// Duplicates keep the order in which the pieces list them.
Csr assemble(int rows, int columns, std::span<const Piece> pieces, Mirror mirror, const Team& team,
             const Destination& into);

// As assemble_matrix(), but it throws an Error, whose text is the whole message.
void assemble_rows(int rows, int columns, detail::RowSource source, const Destination& into);

// Sets the sizes, and makes room for the window's offsets, which are 0.
Csr allocate_rows(int rows, int columns, const Destination& into);
// Turns the length in row[i + 1] into the offset, for every i, and makes room for the entries.
void allocate_entries(Csr& matrix, const Team& team, const Destination& into);

// Sorts the entries [begin, end) by column, stably.
void sort_row(const Csr& matrix, int begin, int end);

// `visit(row, emit)` calls `emit(column, value)` for each entry of the row, in any order. It is called twice
// for each row, to count and to fill.
template <class Visit>
Csr build_rows(int rows, int columns, const Destination& into, const Team& team, const Visit& visit) {
  const detail::Range own = into.window.of(rows);
  const auto for_each_row = [&](const auto& work) {
    constexpr std::int64_t kRowsAtOnce = 1024;  // scheduling overhead against balance
    try_each(team, (own.size() + kRowsAtOnce - 1) / kRowsAtOnce, [&](std::int64_t item) {
      const auto end = std::min<std::int64_t>(own.end, own.first + (item + 1) * kRowsAtOnce);
      for (auto row = static_cast<int>(own.first + item * kRowsAtOnce); row < end; ++row) work(row);
    });
  };
  Csr matrix = allocate_rows(rows, columns, into);
  for_each_row([&](int row) {
    int length = 0;
    visit(row, [&](int, double) { ++length; });
    matrix.row[row - own.first + 1] = length;
  });
  allocate_entries(matrix, team, into);
  for_each_row([&](int row) {
    const int begin = matrix.row[row - own.first];
    int next = begin;
    visit(row, [&](int column, double value) {
      matrix.col[next] = column;
      matrix.val[next++] = value;
    });
    sort_row(matrix, begin, next);
  });
  return matrix;
}

}  // namespace quartet::matrix
