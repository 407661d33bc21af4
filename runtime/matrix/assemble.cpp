// Entries reach their rows in two stable counting sorts: first into *bands* of consecutive rows, then within
// each band. Both write to few places at a time, so shuffled input misses the cache little more than sorted.
#include "runtime/matrix/assemble.h"

#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <utility>

#include "runtime/matrix/error.h"
#include "runtime/support/pages.h"

namespace quartet::matrix {
namespace {

// More bands make each fit a smaller cache, but give the first sort more streams to write.
constexpr int kBandBits = 8;
constexpr int kBands = 1 << kBandBits;
// Rows up to this length are sorted in place by insertion, which is quadratic.
constexpr int kShortRow = 96;
// What one system call maps: fewer calls against balance.
constexpr std::size_t kPopulateBytes = std::size_t{1} << 20;

using BandOffsets = std::array<std::int64_t, kBands + 1>;

// The rows that `use` is given count from the first of these.
template <class Use>
void for_each_entry(const Piece& piece, Mirror mirror, detail::Range rows, const Use& use) {
  const auto use_own = [&](const Entry& entry) {
    if (reaches(entry, rows, false))
      use(Entry{static_cast<int>(entry.row - rows.first), entry.column, entry.value});
  };
  for (const Entry& entry : piece) {
    use_own(entry);
    if (mirror != Mirror::none && entry.row != entry.column)
      use_own(Entry{entry.column, entry.row, mirror == Mirror::same ? entry.value : -entry.value});
  }
}

// Replaces each piece's count in each band by where its entries go, and returns where the bands begin.
BandOffsets place_bands(std::span<BandOffsets> of_piece) {
  BandOffsets starts{};
  std::int64_t total = 0;
  for (int band = 0; band < kBands; ++band) {
    for (BandOffsets& offsets : of_piece) total += std::exchange(offsets[band], total);
    starts[band + 1] = total;
  }
  return starts;
}

// Sorts a band's entries, whose rows are `row_of`, by row. Each row's cursor moves from its start to its end.
void move_to_rows(const Csr& matrix, int begin, std::span<const int> row_of, int* cursor) {
  const std::vector<int> columns(&matrix.col[begin], &matrix.col[begin] + row_of.size());
  const std::vector<double> values(&matrix.val[begin], &matrix.val[begin] + row_of.size());
  for (std::size_t k = 0; k < row_of.size(); ++k) {
    const int place = cursor[row_of[k]]++;
    matrix.col[place] = columns[k];
    matrix.val[place] = values[k];
  }
}

// Orders the entries from `begin` on, whose rows are `row_of`, and sets the ends of rows [first, last).
void order_band(const Csr& matrix, std::int64_t first, std::int64_t last, int begin,
                std::span<const int> row_of) {
  int* const ends = matrix.row.data() + 1;
  for (const int row : row_of) ++ends[row];
  if (std::is_sorted(row_of.begin(), row_of.end())) {
    std::inclusive_scan(ends + first, ends + last, ends + first, std::plus(), begin);
  } else {
    int start = begin;
    for (std::int64_t row = first; row < last; ++row) start += std::exchange(ends[row], start);
    move_to_rows(matrix, begin, row_of, ends);
  }
  for (std::int64_t row = first; row < last; begin = ends[row++]) sort_row(matrix, begin, ends[row]);
}

// Left to itself, a vector takes its page faults one by one on one thread, which costs as much as parsing.
template <class T>
std::span<T> resize_together(const detail::VectorRef<T>& vector, std::size_t size, const Team& team) {
  T* const data = vector.reserve(vector.vector, size);
  const Extent pages = detail::pages_within({data, data + size});
  if (const auto calls = static_cast<std::int64_t>(pages.bytes() / kPopulateBytes); calls > 0) {
    team.for_each(calls, [&](std::int64_t call) {
      const Address first = pages.begin + call * kPopulateBytes;
      detail::advise({first, first + kPopulateBytes}, MADV_POPULATE_WRITE);
    });
  }
  return resize(vector, size);
}

void resize_entries(Csr& matrix, std::int64_t entries, const Team& team, const Destination& into) {
  check_count(static_cast<double>(entries), "entries");
  matrix.col = resize_together(into.matrix.col, entries, team);
  matrix.val = resize_together(into.matrix.val, entries, team);
}

void sort_by_insertion(std::span<int> columns, std::span<double> values) {
  for (std::size_t k = 1; k < columns.size(); ++k) {
    const int column = columns[k];
    const double value = values[k];
    std::size_t place = k;
    for (; place > 0 && columns[place - 1] > column; --place) {
      columns[place] = columns[place - 1];
      values[place] = values[place - 1];
    }
    columns[place] = column;
    values[place] = value;
  }
}

// A key is a column above its entry's place, which breaks ties.
void sort_by_keys(std::span<int> columns, std::span<double> values) {
  std::vector<std::uint64_t> keys(columns.size());
  for (std::size_t k = 0; k < keys.size(); ++k) keys[k] = static_cast<std::uint64_t>(columns[k]) << 32 | k;
  std::sort(keys.begin(), keys.end());
  const std::vector<double> unsorted(values.begin(), values.end());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    columns[k] = static_cast<int>(keys[k] >> 32);
    values[k] = unsorted[static_cast<std::uint32_t>(keys[k])];
  }
}

}  // namespace

Csr assemble(int rows, int columns, std::span<const Piece> pieces, Mirror mirror, const Team& team,
             const Destination& into) {
  const detail::Range own = into.window.of(rows);
  const int shift = static_cast<int>(std::bit_width(static_cast<unsigned>(own.size()) >> kBandBits));
  std::vector<BandOffsets> cursors(pieces.size());
  try_each(team, std::ssize(pieces), [&](std::int64_t piece) {
    for_each_entry(pieces[piece], mirror, own,
                   [&](const Entry& entry) { ++cursors[piece][entry.row >> shift]; });
  });
  const BandOffsets starts = place_bands(cursors);

  Csr matrix = allocate_rows(rows, columns, into);
  resize_entries(matrix, starts.back(), team, into);
  const auto row_of = std::make_unique_for_overwrite<int[]>(starts.back());
  try_each(team, std::ssize(pieces), [&](std::int64_t piece) {
    for_each_entry(pieces[piece], mirror, own, [&](const Entry& entry) {
      const std::int64_t place = cursors[piece][entry.row >> shift]++;
      row_of[place] = entry.row;
      matrix.col[place] = entry.column;
      matrix.val[place] = entry.value;
    });
  });

  const auto first_row = [&](std::int64_t band) { return std::min<std::int64_t>(own.size(), band << shift); };
  try_each(team, kBands, [&](std::int64_t band) {
    order_band(matrix, first_row(band), first_row(band + 1), static_cast<int>(starts[band]),
               {row_of.get() + starts[band], row_of.get() + starts[band + 1]});
  });
  return matrix;
}

Csr allocate_rows(int rows, int columns, const Destination& into) {
  *into.matrix.rows = rows;
  *into.matrix.columns = columns;
  return {resize(into.matrix.row, into.window.of(rows).size() + 1), {}, {}};
}

void allocate_entries(Csr& matrix, const Team& team, const Destination& into) {
  std::int64_t total = 0;
  for (int& offset : matrix.row) offset = static_cast<int>(total += offset);
  resize_entries(matrix, total, team, into);
}

void sort_row(const Csr& matrix, int begin, int end) {
  const int length = end - begin;
  const auto columns = matrix.col.subspan(begin, length);
  const auto values = matrix.val.subspan(begin, length);
  if (std::is_sorted(columns.begin(), columns.end())) return;
  (length <= kShortRow ? sort_by_insertion : sort_by_keys)(columns, values);
}

void assemble_rows(int rows, int columns, detail::RowSource source, const Destination& into) {
  if (rows < 0 || columns < 0) throw Error("assemble_matrix: the size is negative");
  const std::span offsets = allocate_rows(rows, columns, into).row;
  const detail::Range own = into.window.of(rows);
  for (auto row = static_cast<int>(own.first); row < own.end; ++row) {
    const auto [entries, count] = source.make(source.object, row);
    const std::size_t end = offsets[row - own.first] + count;
    if (end > kMaxCount) throw Error("assemble_matrix: too many entries");
    offsets[row - own.first + 1] = static_cast<int>(end);
    const std::span col = resize(into.matrix.col, end).last(count);
    const std::span val = resize(into.matrix.val, end).last(count);
    for (std::size_t k = 0; k < count; ++k) {
      col[k] = entries[k].column;
      val[k] = entries[k].value;
      if (col[k] < 0 || col[k] >= columns) {
        throw Error("assemble_matrix: row " + std::to_string(row) + " has an entry in column " +
                    std::to_string(col[k]) + ", but there are " + std::to_string(columns) + " columns");
      }
    }
  }
}

}  // namespace quartet::matrix

const char* quartet::detail::make_matrix(int rows, int columns, RowSource source, const MatrixRef& into) {
  return matrix::error_of([&] { matrix::assemble_rows(rows, columns, source, matrix::Destination(into)); });
}
