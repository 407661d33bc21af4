#include "runtime/device/rows_apart.h"

#include <algorithm>
#include <vector>

namespace quartet::detail {
namespace {

// Sets these verdicts apart from those for the host's parts.
constexpr std::uint64_t kEachRowAlone = 1;

struct RowRun {
  Extent bytes;
  long row;
};

template <class Visit>
void for_each_row_run(const Loop& loop, AccessSet wanted, const Visit& visit) {
  for (long row = 0; row < loop.rows.count(); ++row)
    for_each_run(loop, wanted, {row, row + 1},
                 [&](int access, Extent run) { visit(access, RowRun{run, row}); });
}

// Sorts and joins the runs. False if those of two rows overlap.
bool separate(std::vector<RowRun>& runs) {
  std::ranges::sort(runs, {}, [](const RowRun& run) { return run.bytes.begin; });
  std::size_t kept = 0;
  for (const RowRun& run : runs) {
    if (kept == 0 || !run.bytes.overlaps(runs[kept - 1].bytes)) {
      runs[kept++] = run;
    } else if (run.row == runs[kept - 1].row) {
      runs[kept - 1].bytes.add(run.bytes);
    } else {
      return false;
    }
  }
  runs.resize(kept);
  return true;
}

// Follows every address that one write and the accesses in doubt with it touch.
bool rows_meet(const Loop& loop, int write, const Hazards& hazards) {
  AccessSet others = 0, strict = 0;
  for (const Hazard& hazard : hazards) {
    if (hazard.write != write) continue;
    others |= only(hazard.other);
    if (hazard.strict) strict |= only(hazard.other);
  }
  std::vector<RowRun> written;
  for_each_row_run(loop, only(write), [&](int /*access*/, const RowRun& run) { written.push_back(run); });
  if (!separate(written) || (strict & only(write)) != 0) return true;

  bool meet = false;
  others &= ~only(write);
  if (others == 0) return false;
  for_each_row_run(loop, others, [&](int access, const RowRun& run) {
    auto next = std::ranges::upper_bound(written, run.bytes.begin, {},
                                         [](const RowRun& each) { return each.bytes.end; });
    for (; !meet && next != written.end() && next->bytes.overlaps(run.bytes); ++next)
      meet = next->row != run.row || (strict & only(access)) != 0;
  });
  return meet;
}

}  // namespace

std::optional<Hazard> conflict_between_rows(const Job& job, Referee& referee, OverlapMemory* kept) {
  const Loop& loop = job.loop;
  Hazards hazards =
      find_hazards(loop, {.parallel = true, .reads_ahead = !loop.ordered}, std::pmr::get_default_resource());
  if (hazards.empty()) return std::nullopt;
  if (!walk_is_safe(loop)) return hazards.front();
  referee.drop_disjoint(hazards, job.cuts, job.team);
  if (hazards.empty()) return std::nullopt;
  for (const Hazard& hazard : hazards) {
    if (is_certain(loop, hazard)) return hazard;
  }

  const bool are_apart = remembered_verdict(kept, placement_of(loop, kEachRowAlone), [&] {
    AccessSet written = 0;
    for (const Hazard& hazard : hazards) written |= only(hazard.write);
    bool meet = false;
    for_each_access(written, [&](int write) { meet = meet || rows_meet(loop, write, hazards); });
    return !meet;
  });
  return are_apart ? std::nullopt : std::optional(hazards.front());
}

}  // namespace quartet::detail
