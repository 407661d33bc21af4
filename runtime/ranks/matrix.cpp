// quartet::Matrix under --mpi. Each rank makes an equal share of the rows, and entries then move to where the
// work is balanced. The row offsets are whole on every rank.
#include <limits>

#include "quartet/vector.h"
#include "runtime/matrix/assemble.h"
#include "runtime/matrix/error.h"
#include "runtime/matrix/io/load.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/partition.h"
#include "runtime/ranks/replicas.h"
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

void make_whole(RankExtents parts) {
  Shards shards({parts.front().begin, parts.back().end});
  shards.give(parts, false);
  shards.make_whole();
}

// `made` and `balanced` are in entries.
template <class T>
void spread(std::vector<T> own, Partition made, Partition balanced, const std::vector<long>& row_partition,
            const VectorRef<T>& into) {
  const std::span all = matrix::resize(into, made.back());
  move_into(all.data() + made[world.rank], std::move(own));
  const Address first = address_of(all.data());
  const std::vector<Extent> before = extents_of(made, first, sizeof(T)),
                            after = extents_of(balanced, first, sizeof(T));
  if (!is_paged<T>(all.size())) return make_whole(before);
  Storage& storage = *Storage::at(first);
  storage.shards().give(before, std::is_floating_point_v<T>);
  Transfer::of_known_needs(storage.shards().owners(), after, first).run(first);
  storage.shards().give(after, std::is_floating_point_v<T>);
  storage.shards().row_partition = row_partition;
  release({first, after[world.rank].begin});
  release({after[world.rank].end, after.back().end});
  if (world.size > 1) storage.seal();
}

std::vector<long> balanced_rows(std::span<const int> offsets) {
  Loop loop;
  loop.rows = {0, 1, std::ssize(offsets) - 1};
  loop.offsets = {offsets.data(),
                  [](const void* data, long row) -> long { return static_cast<const int*>(data)[row]; }};
  return loop.rows.count > 0 ? partition_loop(loop, {}) : std::vector<long>(world.size + 1);
}

// A fault that only some ranks have met is thrown on all.
template <class Make>
matrix::Arrays make_together(const Make& make) {
  matrix::Arrays own;
  std::string fault;
  try {
    make(matrix::Destination(own, {world.rank, world.size}));
  } catch (const matrix::Error& error) {
    fault = error.what();
  }
  rendezvous();
  note(nullptr, "the making of a quartet::Matrix");
  for (const std::string& each : all_gather_lists(fault)) {
    if (!each.empty()) throw matrix::Error(each);
  }
  note(nullptr, "the size of a quartet::Matrix", static_cast<std::uint64_t>(own.rows) << 32 | own.columns);
  return own;
}

std::uint64_t hash_of(const matrix::Arrays& share) {
  std::uint64_t hash = 0;
  for (const auto bytes : {std::as_bytes(std::span(share.row)), std::as_bytes(std::span(share.col)),
                           std::as_bytes(std::span(share.val))})
    hash = hash_bytes(bytes.data(), bytes.size(), hash);
  return hash;
}

void join(matrix::Arrays own, const MatrixRef& all) {
  const Charge to_nobody(nullptr);
  std::vector<long> made = {0}, made_rows = {0};
  for (const std::size_t entries : all_gather(own.col.size())) {
    made_rows.push_back(share_of(own.rows, std::ssize(made) - 1, world.size).end);
    made.push_back(made.back() + static_cast<long>(entries));
  }
  if (made.back() > std::numeric_limits<int>::max())
    throw matrix::Error("the matrix has more entries than an int can count");

  *all.rows = own.rows;
  *all.columns = own.columns;
  const std::span offsets = matrix::resize(all.row, own.row.size());
  for (long row = made_rows[world.rank]; row < made_rows[world.rank + 1]; ++row)
    offsets[row + 1] = static_cast<int>(made[world.rank] + own.row[row + 1]);
  own.row = std::vector<int>();
  const Address ends = address_of(offsets.data() + 1);
  make_whole(extents_of(made_rows, ends, sizeof(int)));

  const std::vector<long> row_partition = balanced_rows(offsets);
  std::vector<long> balanced;
  for (const long row : row_partition) balanced.push_back(offsets[row]);
  const bool is_complex = on_any_rank(own.imag.empty() ? 0 : 1) != 0;
  spread(std::move(own.col), made, balanced, row_partition, all.col);
  spread(std::move(own.val), made, balanced, row_partition, all.val);
  if (is_complex) spread(std::move(own.imag), made, balanced, row_partition, all.imag);
}

}  // namespace
}  // namespace detail::ranks

const char* detail::read_matrix_on_ranks(const char* spec, const Team& team, const MatrixRef& into) {
  using namespace ranks;
  // The root may still be writing the file.
  rendezvous();
  note(nullptr, "the loading of a quartet::Matrix");
  on_any_rank(0);
  const auto load = [&](const matrix::Destination& own) { matrix::load(spec, team, own); };
  return matrix::error_of([&] { join(make_together(load), into); });
}

const char* detail::make_matrix_on_ranks(int rows, int columns, RowSource source, const MatrixRef& into) {
  using namespace ranks;
  const auto assemble = [&](const matrix::Destination& own) {
    matrix::assemble_rows(rows, columns, source, own);
  };
  const auto hash_of_share = [&](int rank) {
    matrix::Arrays share;
    assemble(matrix::Destination(share, {rank, world.size}));
    return hash_of(share);
  };
  return matrix::error_of([&] {
    matrix::Arrays own = make_together(assemble);
    if (root_may_differ()) require_root_agrees("the rows of a quartet::Matrix", hash_of(own), hash_of_share);
    join(std::move(own), into);
  });
}

}  // namespace quartet
