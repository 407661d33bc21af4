// quartet::Matrix under --mpi. Each rank makes an equal share of the rows, and entries then move to where the
// work is balanced. A rank has the offsets of its own rows, and those at which ranks meet.
#include <limits>
#include <ranges>

#include "quartet/vector.h"
#include "runtime/loop/work.h"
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
constexpr std::size_t kMovedAtOnce = std::size_t{1} << 16;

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

// This rank has made its part of `made`, and comes to own its part of `kept`. Both are in elements. If there
// are `offsets`, the elements that `kept` names get those values on every rank, and no owner.
template <class T>
void spread(std::vector<T> own, Partition made, Partition kept, const std::vector<long>& row_partition,
            const VectorRef<T>& into, Partition offsets = {}) {
  const std::span all = matrix::resize(into, made.back());
  move_into(all.data() + made[world.rank], std::move(own));
  const Address first = address_of(all.data());
  const std::vector<Extent> before = extents_of(made, first, sizeof(T));
  if (!is_paged<T>(all.size())) return make_whole(before);
  std::vector<Extent> after = extents_of(kept, first, sizeof(T));
  Ownership makers;
  makers.give(before);
  Transfer::of_known_needs(makers, after, first).run(first);
  release({first, after[world.rank].begin});
  release({after[world.rank].end, before.back().end});
  for (std::size_t rank = 0; rank < offsets.size(); ++rank) {
    all[kept[rank]] = static_cast<T>(offsets[rank]);
    if (rank < after.size()) after[rank].begin += sizeof(T);
  }
  if (world.size == 1) return;
  Storage& storage = *Storage::at(first);
  storage.shards().give(after, std::is_floating_point_v<T>);
  storage.shards().dealt = {row_partition, !offsets.empty()};
  storage.seal();
}

std::vector<long> joined(const std::vector<long>& own) {
  std::vector<long> all;
  for (const std::vector<long>& each : all_gather_lists(own)) all.insert(all.end(), each.begin(), each.end());
  return all;
}

// The first row of each rank, then their number. `offsets` are those of the rows from `first` on, with their
// end.
std::vector<long> balanced_rows(std::span<const int> offsets, long first, long rows, long entries) {
  const auto work_before = [&](long row) { return offsets[row - first] + kRowWork * row; };
  const long end = first + std::ssize(offsets) - 1;
  std::vector<long> cuts;
  for (int rank = 0; rank < world.size; ++rank) {
    const long wanted = share_of(entries + kRowWork * rows, rank, world.size).first;
    if (work_before(first) <= wanted && wanted < work_before(end))
      cuts.push_back(*std::ranges::lower_bound(std::views::iota(first, end + 1), wanted, {}, work_before));
  }
  cuts = joined(cuts);
  cuts.resize(world.size + 1, rows);
  return settle_partition(std::move(cuts));
}

// Lets ranks swap parcels for as long as all of them go on. One that has met a fault leaves early.
class Post {
 public:
  struct Closed {};

  matrix::Parcel swap(const std::vector<matrix::Parcel>& parcels) {
    is_closed_ = on_any_rank(0) != 0;
    if (is_closed_) throw Closed();
    return all_to_all(parcels);
  }
  void leave() const {
    if (!is_closed_) on_any_rank(1);
  }

 private:
  bool is_closed_ = false;
};

// A fault that only some ranks have met is thrown on all.
template <class Make>
matrix::Arrays make_together(const Make& make) {
  matrix::Arrays own;
  std::string fault;
  try {
    make(own);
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
  const Range rows = rows_of(made_rows, world.rank);
  for (int& offset : own.row) offset += static_cast<int>(made[world.rank]);
  const std::vector<long> row_partition = balanced_rows(own.row, rows.first, own.rows, made.back());
  std::vector<long> balanced;
  for (const long row : row_partition) {
    if (rows.first <= row && row < rows.end) balanced.push_back(own.row[row - rows.first]);
  }
  balanced = joined(balanced);
  balanced.resize(world.size + 1, made.back());

  // The end of the last row is the last rank's.
  if (world.rank + 1 < world.size) own.row.pop_back();
  ++made_rows.back();
  spread(std::move(own.row), made_rows, row_partition, row_partition, all.row, balanced);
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
  const auto load = [&](matrix::Arrays& own) {
    Post post;
    matrix::Window window = {world.rank, world.size};
    if (world.size > 1) window.swap = std::bind_front(&Post::swap, &post);
    try {
      matrix::load(spec, team, matrix::Destination(own, window));
    } catch (const Post::Closed&) {
      // Unless another rank has a fault to tell, the sizes now differ, and that ends the job.
      own = {};
    } catch (const matrix::Error&) {
      post.leave();
      throw;
    }
    post.leave();
  };
  return matrix::error_of([&] { join(make_together(load), into); });
}

const char* detail::make_matrix_on_ranks(int rows, int columns, RowSource source, const MatrixRef& into) {
  using namespace ranks;
  const auto assemble = [&](matrix::Arrays& share, int rank = world.rank) {
    matrix::assemble_rows(rows, columns, source, matrix::Destination(share, {rank, world.size}));
  };
  const auto hash_of_share = [&](int rank) {
    matrix::Arrays share;
    assemble(share, rank);
    return hash_of(share);
  };
  return matrix::error_of([&] {
    matrix::Arrays own = make_together(assemble);
    if (root_may_differ()) require_root_agrees("the rows of a quartet::Matrix", hash_of(own), hash_of_share);
    join(std::move(own), into);
  });
}

}  // namespace quartet
