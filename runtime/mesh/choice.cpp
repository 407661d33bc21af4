#include "runtime/mesh/choice.h"

#include <algorithm>
#include <cstdlib>

#include "quartet/mesh.h"
#include "runtime/distributions/distribution.h"

namespace quartet::detail {
namespace {

// Columns are split where whole rows would give one thread this many times its fair share. Below that, the
// copies and the second pass of a split cost more than it gains.
constexpr double kWorstImbalance = 1.6;
// Each thread then passes over every row, so rows must have this many entries for each thread, on average.
constexpr long kLeastEntriesPerPass = 8;
// Dealing out the entries costs about as much as this many runs.
constexpr long kRunsWorthASplit = 64;

}  // namespace

bool has_few_long_rows(const Job& job) {
  const Loop& loop = job.loop;
  const int parts = part_count(job.partition);
  if (parts == 1 || loop.offsets.call == nullptr ||
      job.work / kLeastEntriesPerPass / parts < loop.rows.count) {
    return false;
  }
  // The end of the last row is not on offer.
  const auto offset = [&](long row) {
    return loop.offsets.call(loop.offsets.context, loop.rows.counter(std::min(row, loop.rows.count - 1)));
  };
  long heaviest = 0;
  for (int part = 0; part < parts; ++part) {
    heaviest = std::max(heaviest, std::labs(offset(job.partition[part + 1]) - offset(job.partition[part])));
  }
  return static_cast<double>(heaviest) * parts > kWorstImbalance * static_cast<double>(job.work);
}

Distribution as_dealt(const Loop& loop, const Distribution& distribution) {
  const bool is_by_column = loop.mesh != nullptr && loop.mesh->is_column_compressed && !loop.is_scatter();
  return is_by_column ? distributions::transposed(distribution) : distribution;
}

MeshChoice asked_mesh(const Loop& loop, const Hints& hints, int processors) {
  const OnMesh* const mesh = loop.mesh;
  const bool is_own = mesh != nullptr && (mesh->distribution.is_given() || !hints.distribution.is_given());
  Distribution wanted = as_dealt(loop, is_own ? mesh->distribution : hints.distribution);
  const bool can_split = loop.is_product() || (mesh != nullptr && mesh->splits_entries);
  if (!can_split && (!is_own || wanted.columns.kind == Spread::Kind::automatic))
    wanted.columns = Spread::whole();
  return {distributions::resolve(wanted, processors), is_own ? "as asked" : "as the hold prefers"};
}

std::optional<MeshChoice> choose_mesh(const Job& job, const Hints& hints, const Plan* plan) {
  // A processor's partial results would not show which rows trap.
  if (job.loop.is_gather() && job.loop.caller.modes.traps()) return std::nullopt;
  if (hints.wants_mesh) return asked_mesh(job.loop, hints, job.team.threads());
  if (!job.loop.is_gather() || plan == nullptr || hints.format != nullptr ||
      plan->runs_in_all() < kRunsWorthASplit || !has_few_long_rows(job))
    return std::nullopt;
  return MeshChoice{distributions::resolve({Spread::whole(), Spread::balanced()}, job.team.threads()),
                    "a few very long rows would leave threads idle"};
}

}  // namespace quartet::detail
