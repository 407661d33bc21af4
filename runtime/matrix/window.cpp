#include "runtime/matrix/window.h"

#include "runtime/matrix/fault.h"
#include "runtime/matrix/listing.h"

namespace quartet {
namespace matrix {
namespace {

template <class To, class From>
To moved_into(From from) {
  return {from.rows,           from.columns,        std::move(from.row),
          std::move(from.col), std::move(from.val), std::move(from.imag)};
}

}  // namespace

Arrays load_window(const std::string& spec, Window window, const Team& team) {
  return moved_into<Arrays>(load(spec, window, team));
}

Arrays assemble_window(int rows, int columns, Window window, const RowMaker& make_row) {
  if (rows < 0 || columns < 0) throw MatrixError("assemble_matrix: the size is negative");
  Arrays arrays = {rows, columns, std::vector<int>(std::size_t{1} + rows), {}, {}, {}};
  const detail::Range own = window.of(rows);
  std::vector<RowEntry> entries;
  for (int row = 0; row < rows; ++row) {
    entries.clear();
    if (row >= own.first && row < own.end) make_row(row, entries);
    if (std::ssize(arrays.col) + std::ssize(entries) > kMaxCount)
      throw MatrixError("assemble_matrix: too many entries");
    for (const auto [column, value] : entries) {
      if (column < 0 || column >= columns) {
        throw MatrixError("assemble_matrix: row " + std::to_string(row) + " has an entry in column " +
                          std::to_string(column) + ", but there are " + std::to_string(columns) + " columns");
      }
      arrays.col.push_back(column);
      arrays.val.push_back(value);
    }
    arrays.row[row + 1] = static_cast<int>(arrays.col.size());
  }
  return arrays;
}

void save_arrays(Arrays arrays, const std::string& path, const std::string& form) {
  save_matrix(moved_into<Matrix>(std::move(arrays)), path, form);
}

}  // namespace matrix

Matrix assemble_matrix(int rows, int columns, const RowMaker& make_row) {
  return matrix::moved_into<Matrix>(matrix::assemble_window(rows, columns, {}, make_row));
}

}  // namespace quartet
