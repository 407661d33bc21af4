// Which addresses some rows of a loop touch.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "runtime/loop/loop.h"
#include "runtime/support/extents.h"
#include "runtime/support/parts.h"

namespace quartet::detail {

// A bit for each access of a loop.
using AccessSet = std::uint64_t;

inline AccessSet only(int access) { return AccessSet{1} << access; }

template <class Visit>
void for_each_access(AccessSet set, const Visit& visit) {
  for (; set != 0; set &= set - 1) visit(std::countr_zero(set));
}

template <class Predicate>
AccessSet accesses_where(const Loop& loop, const Predicate& wanted) {
  AccessSet set = 0;
  for (int access = 0; access < loop.access_count; ++access) {
    if (wanted(loop.accesses[access])) set |= only(access);
  }
  return set;
}

inline bool writes(const Access& access) { return access.use != Use::read; }
inline bool in_matrix(const Access& access) {
  return access.role == Role::pattern || access.role == Role::values;
}

// Whether the inspector tells more about the access than its description does.
inline bool needs_inspector(const Loop& loop, const Access& access) {
  return loop.has_inspector() && access.kind != Access::Kind::strided && !access.is_uninspected;
}
inline AccessSet inspected_accesses(const Loop& loop) {
  return accesses_where(loop, [&](const Access& access) { return needs_inspector(loop, access); });
}

// Appends a run. Rows may touch the same runs over and over, so a full list is first joined, and then given
// room for as many again and `spare` more.
inline void add_run(std::vector<Extent>& runs, Extent run, std::size_t spare) {
  if (runs.size() == runs.capacity()) {
    sort_and_join(runs);
    runs.reserve(2 * runs.size() + spare);
  }
  runs.push_back(run);
}

// What these rows may touch, going by the description alone. For an indirect access that is all of memory.
Extent described_extent(const Loop& loop, const Access& access, Range rows);
inline Extent described_extent(const Loop& loop, const Access& access) {
  return described_extent(loop, access, loop.all_rows());
}

// The inspected accesses that are the reads of a gather's source vector, and what those columns of it occupy.
AccessSet source_accesses(const Loop& loop);
Extent source_extent(const Loop& loop, Span columns);

// Where a loop inspects nothing but plain compressed rows, these rows read each array of the matrix from one
// end of a run to the other. Sets that run for each inspected access that has a role. False for any other
// loop.
bool find_plain_runs(const Loop& loop, Range rows, Extent* runs);
// Whether it is such a loop.
bool has_plain_rows(const Loop& loop);

// Finds the hulls of inspected accesses: by a scan of the compressed rows where those account for all that
// are wanted, else by the inspector.
class HullFinder {
 public:
  HullFinder(const Loop& loop, AccessSet wanted);

  // A superset of those wanted.
  AccessSet measured() const { return measured_; }
  // Grows hulls[access] for each measured access.
  void measure(Range rows, Extent* hulls) const;

 private:
  const Loop& loop_;
  AccessSet bounds_ = 0, by_entry_ = 0, source_ = 0, by_column_ = 0;
  AccessSet measured_ = 0;
  bool scans_ = false;
};

// Calls `receive(access, run)` for runs of addresses that together are what these rows touch through the
// wanted accesses. Runs may repeat and overlap.
template <class Receiver>
void for_each_run(const Loop& loop, AccessSet wanted, Range rows, Receiver receive) {
  // Only the wanted elements are initialised, as this may be called for each row.
  union OpenRuns {
    OpenRuns() {}
    Extent of[kMaxAccesses];
  } storage;
  Extent* const open_runs = storage.of;
  RunVisitor visitor;
  visitor.wanted = wanted;
  visitor.open_runs = open_runs;
  visitor.receiver = &receive;
  visitor.receive = [](void* to, int access, Extent run) { (*static_cast<Receiver*>(to))(access, run); };
  AccessSet inspected = 0;
  for_each_access(wanted, [&](int id) {
    const Access& access = loop.accesses[id];
    std::construct_at(open_runs + id);
    const long stride = access.kind == Access::Kind::strided ? stride_of(loop, access) : 0;
    if (needs_inspector(loop, access)) {
      inspected |= only(id);
    } else if (static_cast<std::size_t>(stride < 0 ? -stride : stride) <= access.width) {
      open_runs[id] = described_extent(loop, access, rows);
    } else {
      for (long row = rows.first; row < rows.end; ++row) {
        visitor.cover(id, described_extent(loop, access, {row, row + 1}));
      }
    }
  });
  visitor.wanted = inspected;
  if (inspected != 0) loop.inspect(rows, visitor);
  for_each_access(wanted, [&](int id) {
    if (!open_runs[id].empty()) receive(id, open_runs[id]);
  });
}

// The same for each row apart, with a call of `end_row()` after the runs of each.
template <class Receiver, class EndRow>
void for_each_run_by_row(const Loop& loop, AccessSet wanted, Range rows, Receiver receive, EndRow end_row) {
  std::array<Extent, kMaxAccesses> open_runs;
  const AccessSet inspected = wanted & inspected_accesses(loop);
  const auto close_runs = [&](long row) {
    for_each_access(wanted, [&](int id) {
      const Extent run = (inspected & only(id)) != 0
                             ? std::exchange(open_runs[id], {})
                             : described_extent(loop, loop.accesses[id], {row, row + 1});
      if (!run.empty()) receive(id, run);
    });
    end_row();
  };
  std::pair calls(&receive, &close_runs);
  using Calls = decltype(calls);
  RunVisitor visitor;
  visitor.wanted = inspected;
  visitor.open_runs = open_runs.data();
  visitor.receiver = &calls;
  visitor.receive = [](void* to, int access, Extent run) { (*static_cast<Calls*>(to)->first)(access, run); };
  visitor.receive_row = [](void* to, long row) { (*static_cast<Calls*>(to)->second)(row); };
  if (inspected != 0) return loop.inspect(rows, visitor);
  for (long row = rows.first; row < rows.end; ++row) close_runs(row);
}

}  // namespace quartet::detail
