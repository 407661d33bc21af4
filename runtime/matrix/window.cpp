#include "runtime/matrix/window.h"

#include "runtime/matrix/assemble.h"
#include "runtime/matrix/fault.h"
#include "runtime/support/thread_state.h"

namespace quartet {
namespace matrix {
namespace {

struct LastFault {
  std::string text;
};

}  // namespace

void assemble_rows(int rows, int columns, detail::RowSource source, const Destination& into) {
  if (rows < 0 || columns < 0) throw Fault("assemble_matrix: the size is negative");
  const std::span offsets = allocate_rows(rows, columns, into).row;
  const detail::Range own = into.window.of(rows);
  for (int row = 0; row < rows; ++row) {
    const bool is_own = row >= own.first && row < own.end;
    const auto [entries, count] = is_own ? source.make(source.object, row) : detail::ArrayView<RowEntry>();
    const std::size_t end = offsets[row] + count;
    if (end > kMaxCount) throw Fault("assemble_matrix: too many entries");
    offsets[row + 1] = static_cast<int>(end);
    const std::span col = resize(into.matrix.col, end).last(count);
    const std::span val = resize(into.matrix.val, end).last(count);
    for (std::size_t k = 0; k < count; ++k) {
      col[k] = entries[k].column;
      val[k] = entries[k].value;
      if (col[k] < 0 || col[k] >= columns) {
        throw Fault("assemble_matrix: row " + std::to_string(row) + " has an entry in column " +
                    std::to_string(col[k]) + ", but there are " + std::to_string(columns) + " columns");
      }
    }
  }
}

const char* fault_of(const std::function<void()>& work) {
  try {
    work();
    return nullptr;
  } catch (const Fault& fault) {
    return (detail::ThreadState<LastFault>::get().text = fault.what()).c_str();
  }
}

}  // namespace matrix

const char* detail::make_matrix(int rows, int columns, RowSource source, const MatrixRef& into) {
  return matrix::fault_of([&] { matrix::assemble_rows(rows, columns, source, matrix::Destination(into)); });
}

}  // namespace quartet
