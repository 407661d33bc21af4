#include "runtime/ranks/schedule.h"

#include <array>

#include "quartet/generated.h"
#include "runtime/dependence/address_map.h"
#include "runtime/loop/work.h"
#include "runtime/ranks/partition.h"
#include "runtime/ranks/subloops.h"

namespace quartet::detail::ranks {
namespace {

// More stretches leave fewer rows waiting for the halo, and fewer to inspect for it, but cost more to test.
constexpr long kStretches = 128;
// On less work, in entries, a second subloop costs more than waiting does.
constexpr long kLeastOverlappedWork = 1 << 16;
// Solvers rotate a few vectors through one loop; more ways of owning them than this are forgotten.
constexpr std::size_t kKeptHalos = 32;

Extent clipped(const Access& access, Extent extent) {
  return access.kind == Access::Kind::within ? common_part(extent, {access.base, access.last}) : extent;
}

Runs runs_of(const Loop& loop, int access, Range rows) {
  Runs runs;
  for_each_run(loop, only(access), rows, [&](int /*access*/, Extent run) {
    if (const Extent inside = clipped(loop.accesses[access], run); !inside.empty()) add_run(runs, inside, 1);
  });
  sort_and_join(runs);
  return runs;
}

void move_all(std::vector<Runs>& lists, Address distance) {
  for (Runs& runs : lists) {
    for (Extent& run : runs) run = moved(run, distance);
  }
}

}  // namespace

// The length of the highest row is not on offer, so the next is counted in.
long work_of(const Loop& loop, Range rows) {
  if (rows.size() == 0) return 0;
  if (loop.offsets.call != nullptr) {
    rows = loop.rows.step < 0 ? Range{std::max(rows.first - 1, 0L), rows.end}
                              : Range{rows.first, std::min(rows.end + 1, loop.rows.count)};
  }
  return estimate_work(Subloop(loop, rows));
}

Schedule::Schedule(const Loop& loop, Partition by_index)
    : partition_(partition_loop(loop, by_index)), is_reversed_(starts_on_last_rank(loop)) {}

Range Schedule::rows_of_stretch(long stretch) const {
  const Range rows = share_of(own_rows().size(), stretch, kStretches);
  return {own_rows().first + rows.first, own_rows().first + rows.end};
}

void Schedule::measure(const Loop& loop) {
  measured_ = inspected_accesses(loop) & ~accesses_where(loop, is_baseless);
  access_count_ = std::bit_width(measured_);
  of_stretches_.assign(kStretches * access_count_, Extent());
  const HullFinder finder(loop, measured_);
  const long work = work_of(loop, own_rows());
  loop.caller.team.at_most(useful_threads(work, loop.caller.team.threads()))
      .for_each(kStretches, [&](std::int64_t stretch) {
        std::array<Extent, kMaxAccesses> hulls;
        finder.measure(rows_of_stretch(stretch), hulls.data());
        for_each_access(measured_, [&](int id) {
          const Access& access = loop.accesses[id];
          of_stretches_[stretch * access_count_ + id] =
              moved(clipped(access, hulls[id]), kKeptBase - access.base);
        });
      });
  std::vector<Extent> own(access_count_);
  for (std::size_t place = 0; place < of_stretches_.size(); ++place)
    own[place % access_count_].add(of_stretches_[place]);
  of_ranks_ = all_gather_arrays<Extent>(own);
  interior_ = interior_stretches_ = {};
  if (work >= kLeastOverlappedWork) find_interior(loop);
}

// Who will own a vector is not yet known. But what no other rank reads will hardly be theirs.
void Schedule::find_interior(const Loop& loop) {
  const AccessSet gathered = measured_ & accesses_where(loop, [](const Access& access) {
                               return access.is_in_source || access.is_at_column;
                             });
  const AccessSet tested =
      gathered != 0
          ? gathered
          : measured_ & accesses_where(loop, [](const Access& access) { return access.role == Role::none; });
  const auto is_shared = [&](long stretch) {
    bool found = false;
    for_each_access(tested, [&](int id) {
      for (int rank = 0; rank < world.size && !found; ++rank) {
        found = rank != world.rank &&
                of_ranks_[rank * access_count_ + id].overlaps(of_stretches_[stretch * access_count_ + id]);
      }
    });
    return found;
  };
  Range longest;
  for (long stretch = 0, first = 0; stretch < kStretches; ++stretch) {
    if (is_shared(stretch)) first = stretch + 1;
    if (stretch + 1 - first > longest.size()) longest = {first, stretch + 1};
  }
  if (2 * longest.size() < kStretches) return;
  interior_stretches_ = longest;
  interior_ = {rows_of_stretch(longest.first).first, rows_of_stretch(longest.end - 1).end};
}

std::vector<Extent> Schedule::extents(const Loop& loop, int id) const {
  const Access& access = loop.accesses[id];
  std::vector<Extent> all(world.size);
  for (int rank = 0; rank < world.size; ++rank) {
    all[rank] = (measured_ & only(id)) != 0
                    ? moved(of_ranks_[rank * access_count_ + id], access.base - kKeptBase)
                    : described_extent(loop, access, rows_of_rank(rank));
  }
  return all;
}

Extent Schedule::hull(const Loop& loop, int access) const {
  if ((measured_ & only(access)) == 0) return described_extent(loop, loop.accesses[access]);
  Extent all;
  for (const Extent extent : extents(loop, access)) all.add(extent);
  return all;
}

Extent Schedule::interior_hull(const Loop& loop, int access) const {
  Extent all;
  for (long stretch = interior_stretches_.first; stretch < interior_stretches_.end; ++stretch)
    all.add(of_stretches_[stretch * access_count_ + access]);
  return moved(all, loop.accesses[access].base - kKeptBase);
}

Runs Schedule::own_runs(const Loop& loop, int access,
                        const std::function<bool(Extent)>& of_no_interest) const {
  const auto hull_of = [&](long stretch) {
    return moved(of_stretches_[stretch * access_count_ + access], loop.accesses[access].base - kKeptBase);
  };
  std::vector<long> stretches;
  Extent zone;
  for (long stretch = 0; stretch < kStretches; ++stretch) {
    if (of_no_interest(hull_of(stretch))) continue;
    stretches.push_back(stretch);
    zone.add(hull_of(stretch));
  }
  if (zone.empty()) return {};
  AddressMap touched(zone, 1);
  for (const long stretch : stretches)
    for_each_run(loop, only(access), rows_of_stretch(stretch),
                 [&](int /*access*/, Extent run) { touched.mark(run); });
  Runs runs;
  touched.for_each_run([&](Extent run) { runs.push_back(run); });
  return runs;
}

std::vector<Runs> Schedule::all_runs(const Loop& loop, int access) {
  std::vector<Runs> all;
  if (!needs_inspector(loop, loop.accesses[access])) {
    for (int rank = 0; rank < world.size; ++rank) all.push_back(runs_of(loop, access, rows_of_rank(rank)));
    return all;
  }
  const Address base = loop.accesses[access].base;
  if (!runs_.contains(access)) {
    all = {runs_of(loop, access, own_rows())};
    move_all(all, kKeptBase - base);
    runs_[access] = all_gather_lists(all.front());
  }
  all = runs_[access];
  move_all(all, base - kKeptBase);
  return all;
}

Transfer& Schedule::halo(int user, const Ownership& owners, RankExtents hulls, Address origin,
                         const std::function<Runs()>& find_needs) {
  Extent all;
  for (const Extent hull : hulls) all.add(hull);
  const std::pair key = {user, owners.signature(all, origin)};
  if (const auto known = halos_.find(key); known != halos_.end()) return known->second;
  if (halos_.size() >= kKeptHalos)
    std::erase_if(halos_, [&](const auto& entry) { return entry.first.first == user; });
  return halos_[key] = Transfer::of_own_needs(owners, find_needs(), hulls, origin);
}

}  // namespace quartet::detail::ranks
