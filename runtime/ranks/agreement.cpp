#include "runtime/ranks/agreement.h"

#include <array>

#include "runtime/ranks/journal.h"
#include "runtime/ranks/placements.h"
#include "runtime/ranks/replicas.h"

namespace quartet::detail::ranks {
namespace {

// Rows whose reads are compared on each run. A random seed shows in any of them.
constexpr long kSampledRows = 2;

// Touches that are far apart here may be neighbours on another rank, if each row has a pointer of its own. So
// what is hashed must not depend on where runs end.
AccessSet comparable(const Loop& loop) {
  return accesses_where(loop, [](const Access& access) { return access.is_exact && !is_baseless(access); });
}

std::uint64_t hash_rows(const Loop& loop, AccessSet accesses, Range rows, std::uint64_t hash) {
  if (accesses == 0) return hash;
  for_each_run(loop, accesses, rows, [&](int /*access*/, Extent run) {
    if (is_on_all_ranks(run)) hash = hash_bytes(pointer_to<void>(run.begin), run.bytes(), hash);
  });
  return hash;
}

// Plain compressed rows need no inspector.
std::uint64_t hash_matrix(const Loop& loop) {
  const AccessSet matrix = accesses_where(loop, in_matrix) & comparable(loop);
  std::array<Extent, kMaxAccesses> runs;
  if (!find_plain_runs(loop, loop.all_rows(), runs.data()))
    return hash_rows(loop, matrix, loop.all_rows(), 0);
  std::uint64_t hash = 0;
  for_each_access(matrix & inspected_accesses(loop), [&](int id) {
    hash = hash_bytes(pointer_to<void>(runs[id].begin), runs[id].bytes(), hash);
  });
  return hash;
}

}  // namespace

bool is_on_all_ranks(Extent bytes) {
  return std::ranges::none_of(placed_shards(), [&](const Shards* shards) {
    return !shards->is_whole() && shards->bytes().overlaps(bytes);
  });
}

void note_description(const Loop& loop) {
  const std::array bounds = {loop.rows.first, loop.rows.step, loop.rows.count};
  note(loop.site, "its bounds", hash_bytes(bounds.data(), sizeof bounds));
  note(loop.site, "the scalars that it reads", loop.on_ranks.scalars);
  require_arrays(loop);
}

void note_samples(const Loop& loop, AccessSet accesses) {
  const AccessSet matrix = accesses_where(loop, in_matrix);
  const auto hash_samples = [&](AccessSet wanted) {
    std::uint64_t hash = 0;
    for (long sample = 1; sample <= kSampledRows; ++sample) {
      const long row = loop.rows.count / (kSampledRows + 1) * sample;
      hash = hash_rows(loop, wanted & accesses & comparable(loop), {row, row + 1}, hash);
    }
    return hash;
  };
  if ((accesses & matrix) != 0) note(loop.site, "its matrix", hash_samples(matrix));
  note(loop.site, "the arrays that it reads", hash_samples(~matrix));
}

void note_matrix(const Loop& loop) { note(loop.site, "its matrix", hash_matrix(loop)); }

}  // namespace quartet::detail::ranks
