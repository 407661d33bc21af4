// quartet::Matrix under --mpi. Each rank makes an equal share of the rows, and entries then move to where the
// work is balanced. The row offsets are whole on every rank.
#include "quartet/matrix.h"

#include <limits>

#include "runtime/matrix/window.h"
#include "runtime/ranks/cuts.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/storage.h"
#include "runtime/support/pages.h"

namespace quartet {
namespace detail::ranks {
namespace {

// What is copied before its source is given back to the system.
constexpr std::size_t kMovedAtOnce = std::size_t{1} << 20;

void release(Extent bytes) { advise(pages_within(bytes), MADV_DONTNEED); }

template <class T>
void move_into(T* to, std::vector<T> from) {
  for (std::size_t done = 0; done < from.size(); done += kMovedAtOnce) {
    const std::size_t count = std::min(kMovedAtOnce, from.size() - done);
    std::copy_n(&from[done], count, to + done);
    release({&from[done], from.data() + done + count});
  }
}

void make_whole(Address array, RankExtents parts) {
  Shards shards({parts.front().begin, parts.back().end});
  shards.give(parts, false);
  const std::vector<Extent> everything(world.size, shards.bytes());
  Transfer::of_known_needs(shards.owners(), everything, array).run(array);
}

// The cuts are in entries, but for `row_cuts`.
template <class T>
Vector<T> spread(std::vector<T> own, Cuts made, Cuts balanced, const std::vector<long>& row_cuts) {
  Vector<T> all(made.back());
  move_into(all.data() + made[world.rank], std::move(own));
  const Address first = address_of(all.data());
  const std::vector<Extent> before = extents_of(made, first, sizeof(T)),
                            after = extents_of(balanced, first, sizeof(T));
  if (!is_paged<T>(all.size())) {
    make_whole(first, before);
    return all;
  }
  Storage& storage = *Storage::at(first);
  storage.shards().give(before, std::is_floating_point_v<T>);
  Transfer::of_known_needs(storage.shards().owners(), after, first).run(first);
  storage.shards().give(after, std::is_floating_point_v<T>);
  storage.shards().row_cuts = row_cuts;
  release({first, after[world.rank].begin});
  release({after[world.rank].end, after.back().end});
  if (world.size > 1) storage.seal();
  return all;
}

std::vector<long> balanced_rows(const Vector<int>& offsets) {
  static const Site site("", 0, Shape::sparse, nullptr, nullptr);
  Loop loop(site, Rows::below(0, std::ssize(offsets) - 1, 1));
  loop.offsets = {offsets.data(),
                  [](const void* data, long row) -> long { return static_cast<const int*>(data)[row]; }};
  return loop.rows.count() > 0 ? cut_loop(loop, {}) : std::vector<long>(world.size + 1);
}

// A fault that only some ranks have met is thrown on all.
template <class Make>
matrix::Arrays make_together(const Make& make) {
  matrix::Arrays own;
  std::string fault;
  try {
    own = make(matrix::Window{world.rank, world.size});
  } catch (const MatrixError& error) {
    fault = error.what();
  }
  rendezvous();
  note(nullptr, "the making of a quartet::Matrix");
  for (const std::string& each : gather_lists(fault)) {
    if (!each.empty()) throw MatrixError(each);
  }
  note(nullptr, "the size of a quartet::Matrix", static_cast<std::uint64_t>(own.rows) << 32 | own.columns);
  return own;
}

Matrix join(matrix::Arrays own) {
  const Charge to_nobody(nullptr);
  std::vector<long> made = {0}, made_rows = {0};
  for (const std::size_t entries : gather(own.col.size())) {
    made_rows.push_back(share_of(own.rows, std::ssize(made) - 1, world.size).end);
    made.push_back(made.back() + static_cast<long>(entries));
  }
  if (made.back() > std::numeric_limits<int>::max())
    throw MatrixError("the matrix has more entries than an int can count");

  Matrix all;
  all.rows = own.rows;
  all.columns = own.columns;
  all.row = Vector<int>(own.row.size());
  for (long row = made_rows[world.rank]; row < made_rows[world.rank + 1]; ++row)
    all.row[row + 1] = static_cast<int>(made[world.rank] + own.row[row + 1]);
  own.row = std::vector<int>();
  const Address ends = address_of(all.row.data() + 1);
  make_whole(ends, extents_of(made_rows, ends, sizeof(int)));

  const std::vector<long> row_cuts = balanced_rows(all.row);
  std::vector<long> balanced;
  for (const long row : row_cuts) balanced.push_back(all.row[row]);
  const bool is_complex = on_any_rank(own.imag.empty() ? 0 : 1) != 0;
  all.col = spread(std::move(own.col), made, balanced, row_cuts);
  all.val = spread(std::move(own.val), made, balanced, row_cuts);
  if (is_complex) all.imag = spread(std::move(own.imag), made, balanced, row_cuts);
  return all;
}

}  // namespace
}  // namespace detail::ranks

inline namespace on_ranks {

Matrix load_matrix(const std::string& spec, const Team& team) {
  using namespace detail::ranks;
  // The root may still be writing the file.
  rendezvous();
  note(nullptr, "the loading of a quartet::Matrix");
  on_any_rank(0);
  return join(make_together([&](matrix::Window window) { return matrix::load_window(spec, window, team); }));
}

Matrix assemble_matrix(int rows, int columns, const RowMaker& make_row) {
  using namespace detail::ranks;
  return join(make_together(
      [&](matrix::Window window) { return matrix::assemble_window(rows, columns, window, make_row); }));
}

void save_matrix(const Matrix& matrix, const std::string& path, const std::string& form) {
  const auto whole = []<class T>(const Vector<T>& spread) {
    return std::vector<T>(spread.begin(), spread.end());
  };
  matrix::save_arrays({matrix.rows, matrix.columns, whole(matrix.row), whole(matrix.col), whole(matrix.val),
                       whole(matrix.imag)},
                      path, form);
}

}  // namespace on_ranks
}  // namespace quartet
