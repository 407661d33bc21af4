// A *schedule* is what the inspector finds out about one loop on ranks: who runs which rows, what those rows
// touch, and the transfers that this takes. It serves one run, unless a KeptSchedule has it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "runtime/dependence/footprint.h"
#include "runtime/ranks/transfer.h"
#include "runtime/simd/hash.h"

namespace quartet::detail::ranks {

class MeshExchange;
class Pipeline;
struct MatrixHash;

// An extent that is kept, or sent to another rank, is moved as if its array lay here.
inline constexpr Address kKeptBase = Address{1} << 62;

// An access whose addresses only the inspector can tell, and each row of which has a pointer of its own. No
// rank can name them to another.
inline bool is_baseless(const Access& access) {
  return access.kind == Access::Kind::indirect && access.base == 0;
}

// Of some rows, whose offsets may be all that this rank has.
long work_of(const Loop& loop, Range rows);

// What it knows counts from the bases of its accesses, so it serves whichever vectors come next.
class Schedule {
 public:
  // `by_index` is as for partition_loop().
  Schedule(const Loop& loop, Partition by_index);

  // The same on all ranks, and for no two schedules.
  long number() const { return number_; }

  Partition partition() const { return partition_; }
  // Whether the last rank has the first rows.
  bool is_reversed() const { return is_reversed_; }
  Range rows_of_rank(int rank) const {
    return rows_of(partition_, is_reversed_ ? world.size - 1 - rank : rank);
  }
  Range own_rows() const { return rows_of_rank(world.rank); }

  // On all ranks together: finds the hulls of the inspected accesses.
  void measure(const Loop& loop);
  // What each rank touches through an access, as far as is known, and the hull of that.
  std::vector<Extent> extents(const Loop& loop, int access) const;
  Extent hull(const Loop& loop, int access) const;

  // Own rows that read nothing near another rank's reads, and can run while halos are on their way. May be
  // empty.
  Range interior() const { return interior_; }
  Extent interior_hull(const Loop& loop, int access) const;

  // All that own rows touch through an access, but for stretches that are `of_no_interest`.
  Runs own_runs(const Loop& loop, int access, const std::function<bool(Extent)>& of_no_interest) const;
  // On all ranks together: what each touches through an access.
  std::vector<Runs> all_runs(const Loop& loop, int access);

  // On all ranks together: the transfer that brings each its needs, which `find_needs()` is asked for once
  // for each `user` and way of owning the array. It counts from `origin`.
  Transfer& halo(int user, const Ownership& owners, RankExtents hulls, Address origin,
                 const std::function<Runs()>& find_needs);

  KnownDependences dependences;             // the verdicts of this rank's exact tests
  std::shared_ptr<MeshExchange> mesh;       // null if ranks run their rows whole
  std::shared_ptr<Pipeline> pipeline;       // null until rows have depended on another rank's
  std::shared_ptr<MatrixHash> matrix_hash;  // see replicas.h

 private:
  Range rows_of_stretch(long stretch) const;
  void find_interior(const Loop& loop);

  static inline long made_ = 0;

  long number_ = ++made_;
  std::vector<long> partition_;
  bool is_reversed_;
  AccessSet measured_ = 0;
  std::size_t access_count_ = 0;
  std::vector<Extent> of_ranks_, of_stretches_;  // each by access; own rows are divided into equal stretches
  Range interior_, interior_stretches_;
  std::map<int, std::vector<Runs>> runs_;
  std::map<std::pair<int, std::uint64_t>, Transfer> halos_;
};

}  // namespace quartet::detail::ranks
