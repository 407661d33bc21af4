#include "runtime/dependence/dependence_test.h"

#include <algorithm>
#include <atomic>

#include "runtime/dependence/write_map.h"

namespace quartet::detail {
namespace {

// Rows that are sampled before all are inspected.
constexpr long kProbeRows = 32;
// Costs of an exact test, as multiples of running one entry: its two passes, for each entry; looking up one
// run, which the threads share; and putting a written run in the map, which they do not.
constexpr double kInspectionCost = 0.7, kLookUpCost = 3, kMappingCost = 30;
// Solvers rotate a few vectors through one loop; more placements than this are forgotten.
constexpr std::size_t kKeptVerdicts = 64;

// Where the last part begins: there, if anywhere, it leans on the rows of the part before.
Range probe_rows(Partition partition) {
  const Range rows = rows_of(partition, part_count(partition) - 1);
  return {rows.first, std::min(rows.end, rows.first + kProbeRows)};
}

}  // namespace

bool remembered_verdict(KnownDependences* known, const Loop& loop, std::span<const Hazard> hazards,
                        Partition owners, const std::function<bool()>& judge) {
  if (known == nullptr) return judge();
  std::array<std::uint64_t, 3 * kMaxAccesses + 1> words;
  words[0] = hash_bytes(owners.data(), owners.size_bytes());
  for (const Hazard& hazard : hazards) {
    const std::array parts = {hazard.write, hazard.other, hazard.strict ? 1 : 0};
    words[0] = hash_bytes(parts.data(), sizeof parts, words[0]);
  }
  std::size_t count = 1;
  for (const Access& access : loop.all_accesses())
    for (const Address word : {access.base, access.last, access.width}) words[count++] = word;
  const Digest question = digest_of({words.data(), count});
  for (const auto& [asked, verdict] : known->verdicts)
    if (asked == question) return verdict;
  const bool verdict = judge();
  if (known->verdicts.size() == kKeptVerdicts) known->verdicts.pop_back();
  known->verdicts.emplace_back(question, verdict);
  return verdict;
}

bool DependenceTest::permits(Reorderings reorderings, Partition partition) {
  Hazards hazards = find_hazards(loop_, reorderings, memory_);
  if (hazards.empty()) return true;
  if (!can_inspect(loop_)) return fail(hazards.front());
  // A mesh or a device was asked for, so there the test is made whatever it costs.
  const bool by_row = reorderings.any_row_order, must_pay = known_ == nullptr && !by_row;
  if (must_pay && part_count(partition) > 1) {
    const Hazard* const evident = evident_conflict(hazards, partition);
    if (evident != nullptr && !exact_test_pays(Hazards({*evident}, memory_), partition))
      return fail(*evident);
  }
  drop_disjoint(hazards, partition);
  if (!hazards.empty() && !by_row) {
    footprint_.measure_parts(accesses_of(hazards), partition, team_);
    std::erase_if(hazards, [&](const Hazard& hazard) { return !hulls_conflict(hazard, partition); });
  }
  if (hazards.empty()) return true;
  for (const Hazard& hazard : hazards)
    if (is_certain(loop_, hazard)) return fail(hazard);
  if (must_pay && !exact_test_pays(hazards, partition)) return fail(hazards.front());
  return passes_exactly(hazards, partition, by_row) || fail(hazards.front());
}

Hazards DependenceTest::close_hazards(Reorderings reorderings, Partition partition) {
  Hazards hazards = find_hazards(loop_, reorderings, memory_);
  drop_disjoint(hazards, partition);
  return hazards;
}

void DependenceTest::drop_disjoint(Hazards& hazards, Partition partition) {
  footprint_.measure_whole(accesses_of(hazards), partition, team_);
  std::erase_if(hazards, [&](const Hazard& hazard) {
    return !footprint_.whole(hazard.write).overlaps(footprint_.whole(hazard.other));
  });
}

bool DependenceTest::fail(const Hazard& hazard) {
  culprit_ = hazard;
  return false;
}

bool DependenceTest::hulls_conflict(const Hazard& hazard, Partition partition) const {
  if (hazard.strict) return true;
  std::vector<Extent> others(part_count(partition));
  for (int part = 0; part < part_count(partition); ++part)
    others[part] = footprint_.part(hazard.other, partition, part);
  for (int part = 0; part < part_count(partition); ++part) {
    const Extent written = footprint_.part(hazard.write, partition, part);
    for (int other = 0; other < part_count(partition); ++other) {
      if (other != part && written.overlaps(others[other])) return true;
    }
  }
  return false;
}

// Spares a sweep such as Gauss-Seidel an inspection of all its rows.
const Hazard* DependenceTest::evident_conflict(const Hazards& hazards, Partition partition) const {
  const HullFinder finder(loop_, accesses_of(hazards));
  std::array<Extent, kMaxAccesses> probed;
  const Range probe = probe_rows(partition);
  finder.measure(probe, probed.data());
  const auto found = std::ranges::find_if(hazards, [&](const Hazard& hazard) {
    const Access& write = loop_.accesses[hazard.write];
    return write.kind == Access::Kind::strided && (finder.measured() & only(hazard.other)) != 0 &&
           probed[hazard.other].overlaps(described_extent(loop_, write, {0, probe.first}));
  });
  return found != hazards.end() ? &*found : nullptr;
}

bool DependenceTest::exact_test_pays(const Hazards& hazards, Partition partition) const {
  const Range probe = probe_rows(partition);
  double shared = 0;
  std::vector<Extent> written;
  for_each_run(loop_, accesses_of(hazards), probe, [&](int access, Extent run) {
    shared += kLookUpCost;
    if (writes(loop_.accesses[access])) written.push_back(run);
  });
  sort_and_join(written);
  const double serial = kMappingCost * static_cast<double>(written.size());
  const double scale =
      static_cast<double>(loop_.rows.count) / static_cast<double>(std::max(probe.size(), 1L));
  const auto work = static_cast<double>(work_);
  return ((1 + kInspectionCost) * work + shared * scale) / part_count(partition) + serial * scale < work;
}

bool DependenceTest::passes_exactly(const Hazards& hazards, Partition partition, bool by_row) const {
  return remembered_verdict(known_, loop_, hazards, by_row ? Partition() : partition, [&] {
    for (auto first = hazards.begin(); first != hazards.end();) {
      const auto end =
          std::find_if(first, hazards.end(), [&](const Hazard& next) { return next.write != first->write; });
      if (write_conflicts({std::exchange(first, end), end}, partition, by_row)) return false;
    }
    return true;
  });
}

bool DependenceTest::write_conflicts(std::span<const Hazard> of_write, Partition partition,
                                     bool by_row) const {
  const int write = of_write.front().write;
  std::vector<std::vector<WriteMap::Run>> of_parts(part_count(partition));
  try_each(team_, part_count(partition), [&](int part) {
    const Range rows = rows_of(partition, part);
    for (long row = rows.first; by_row && row < rows.end; ++row) {
      for_each_run(loop_, only(write), {row, row + 1},
                   [&](int /*access*/, Extent run) { of_parts[part].push_back({run, row}); });
    }
    if (by_row) return;
    for (const Extent run : touched_runs(loop_, write, rows, footprint_.part(write, partition, part), work_))
      of_parts[part].push_back({run, part});
  });
  std::vector<WriteMap::Run> written;
  for (auto& runs : of_parts) {
    const auto middle = written.insert(written.end(), runs.begin(), runs.end());
    runs = {};
    if (!by_row)
      std::ranges::inplace_merge(written, middle, {}, [](const auto& run) { return run.bytes.begin; });
  }
  const WriteMap map(std::move(written));
  // The map alone shows whether the write meets itself.
  std::vector<Hazard> others;
  for (const Hazard& hazard : of_write) {
    if (hazard.other != write || hazard.strict) others.push_back(hazard);
    if (hazard.other == write && map.is_shared()) return true;
  }
  std::atomic<bool> found = false;
  team_.for_each(part_count(partition), [&](int part) {
    if (map.conflicts(loop_, others, rows_of(partition, part), by_row ? WriteMap::kEachRow : part))
      found = true;
  });
  return found;
}

}  // namespace quartet::detail
