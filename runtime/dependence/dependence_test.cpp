#include "runtime/dependence/dependence_test.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace quartet::detail {
namespace {

// Rows that are sampled before all are inspected.
constexpr long kProbeRows = 32;
// Costs of an exact test, as multiples of running one entry: its passes, for each entry; marking or looking
// up one run.
constexpr double kInspectionCost = 0.7, kRunCost = 3;
// Solvers rotate a few vectors through one loop; more placements than this are forgotten.
constexpr std::size_t kKeptVerdicts = 64;

// Where the last part begins: there, if anywhere, it leans on the rows of the part before.
Range probe_rows(Partition partition) {
  const Range rows = rows_of(partition, part_count(partition) - 1);
  return {rows.first, std::min(rows.end, rows.first + kProbeRows)};
}

Address distance_of(const Loop& loop, const Hazard& hazard) {
  return loop.accesses[hazard.other].base - loop.accesses[hazard.write].base;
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
  // Only distances matter, unless rows have pointers of their own.
  const AccessSet doubted = accesses_of(hazards);
  const bool is_absolute =
      (doubted & accesses_where(loop, [](const Access& each) { return each.base == 0; })) != 0;
  const Address origin = is_absolute ? 0 : loop.accesses[hazards.front().write].base;
  for_each_access(doubted, [&](int id) {
    const Access& access = loop.accesses[id];
    const Address length = access.kind == Access::Kind::indirect ? 0 : access.last - access.base;
    for (const Address word : {access.base - origin, length, access.width}) words[count++] = word;
  });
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
  const bool by_row = reorderings.any_row_order;
  if (last_ == nullptr || by_row) return clears(hazards, partition, by_row);

  // The same refusal is tested again at its 2nd, 4th, 8th... run.
  const bool repeats = last_->reorderings == reorderings && std::ranges::count(hazards, last_->culprit) > 0 &&
                       last_->distance == distance_of(loop_, last_->culprit);
  const unsigned long runs = repeats ? last_->runs + 1 : 1;
  if (known_ == nullptr && !std::has_single_bit(runs)) {
    last_->runs = runs;
    return fail(last_->culprit);
  }
  const bool is_clear = clears(hazards, partition, by_row);
  *last_ = is_clear ? LastConflict()
                    : LastConflict{reorderings, culprit_, distance_of(loop_, culprit_), runs, is_proven_};
  return is_clear;
}

bool DependenceTest::clears(Hazards& hazards, Partition partition, bool by_row) {
  if (!can_inspect(loop_)) return fail(hazards.front());
  // A mesh or a device was asked for, so there the test is made whatever it costs.
  const bool must_pay = known_ == nullptr && !by_row;
  if (must_pay && part_count(partition) > 1) {
    if (const Hazard* const evident = evident_conflict(hazards, partition)) {
      if (last_ != nullptr && probe_proves(*evident, partition)) return fail(*evident, true);
      if (!exact_test_pays(Hazards({*evident}, memory_), partition)) return fail(*evident);
    }
  }
  drop_disjoint(hazards, partition);
  if (!hazards.empty() && !by_row) {
    footprint_.measure_parts(accesses_of(hazards), partition, team_);
    std::erase_if(hazards, [&](const Hazard& hazard) { return !hulls_conflict(hazard, partition); });
  }
  if (hazards.empty()) return true;
  for (const Hazard& hazard : hazards)
    if (is_certain(loop_, hazard)) return fail(hazard, true);
  if (must_pay && !exact_test_pays(hazards, partition)) return fail(hazards.front());
  return passes_exactly(hazards, partition, by_row) || fail(hazards.front(), known_ != nullptr);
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

bool DependenceTest::fail(const Hazard& hazard, bool is_proven) {
  culprit_ = hazard;
  is_proven_ = is_proven;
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
  std::array<Extent, kMaxAccesses> probed, before;
  const Range probe = probe_rows(partition);
  finder.measure(probe, probed.data());
  if ((finder.measured() & accesses_where(loop_, writes)) != 0)
    finder.measure({std::max(probe.first - kProbeRows, 0L), probe.first}, before.data());
  const auto found = std::ranges::find_if(hazards, [&](const Hazard& hazard) {
    const Access& write = loop_.accesses[hazard.write];
    const bool is_strided = write.kind == Access::Kind::strided;
    return probed[hazard.other].overlaps(is_strided ? described_extent(loop_, write, {0, probe.first})
                                                    : before[hazard.write]);
  });
  return found != hazards.end() ? &*found : nullptr;
}

// Whether the first rows of the last part touch the very elements that earlier rows write.
bool DependenceTest::probe_proves(const Hazard& hazard, Partition partition) const {
  const Range probe = probe_rows(partition);
  const Access& write = loop_.accesses[hazard.write];
  const bool is_one_run = write.kind == Access::Kind::strided &&
                          std::cmp_less_equal(std::labs(stride_of(loop_, write)), write.width);
  std::vector<WriteMap::Run> runs;
  for_each_run(loop_, only(hazard.write),
               {is_one_run ? 0 : std::max(probe.first - kProbeRows, 0L), probe.first},
               [&](int /*access*/, Extent run) { runs.push_back({run, 0}); });
  return WriteMap(std::move(runs)).conflicts(loop_, {&hazard, 1}, probe, 1);
}

bool DependenceTest::exact_test_pays(const Hazards& hazards, Partition partition) const {
  const Range probe = probe_rows(partition);
  double runs = 0;
  for_each_run(loop_, accesses_of(hazards), probe, [&](int /*access*/, Extent /*run*/) { ++runs; });
  runs *= static_cast<double>(loop_.rows.count) / static_cast<double>(std::max(probe.size(), 1L));
  const auto work = static_cast<double>(work_);
  return (1 + kInspectionCost) * work + kRunCost * runs < part_count(partition) * work;
}

bool DependenceTest::passes_exactly(const Hazards& hazards, Partition partition, bool by_row) const {
  return remembered_verdict(known_, loop_, hazards, by_row ? Partition() : partition, [&] {
    const auto is_proven = [&](const Hazard& hazard) { return probe_proves(hazard, partition); };
    if (part_count(partition) > 1 && std::ranges::any_of(hazards, is_proven)) return false;
    for (auto first = hazards.begin(); first != hazards.end();) {
      const auto end =
          std::find_if(first, hazards.end(), [&](const Hazard& next) { return next.write != first->write; });
      if (write_conflicts({std::exchange(first, end), end}, partition, by_row)) return false;
    }
    return true;
  });
}

std::optional<WriteMap> DependenceTest::map_writes(int write, Partition partition, bool by_row) const {
  const Access& access = loop_.accesses[write];
  const Extent zone = footprint_.whole(write);
  const Address stride = access.kind == Access::Kind::strided ? stride_of(loop_, access) : 0;
  const Address alignment = access.width | stride | zone.bytes();
  if (!by_row && AddressMap::affordable(zone, alignment, work_)) {
    std::vector marks(part_count(partition), AddressMap(zone, alignment));
    team_.for_each(part_count(partition), [&](int part) {
      for_each_run(loop_, only(write), rows_of(partition, part),
                   [&](int /*access*/, Extent run) { marks[part].mark(run); });
    });
    return WriteMap(std::move(marks));
  }
  // Sorting is dear, so it is left to plans, and to loops for which a mesh or a device was asked.
  if (!by_row && known_ == nullptr) return std::nullopt;
  std::vector<WriteMap::Run> runs;
  for (int part = 0; part < part_count(partition); ++part) {
    for (long row = partition[part]; row < partition[part + 1]; ++row) {
      for_each_run(loop_, only(write), {row, row + 1},
                   [&](int /*access*/, Extent run) { runs.push_back({run, by_row ? row : part}); });
    }
  }
  return WriteMap(std::move(runs));
}

bool DependenceTest::write_conflicts(std::span<const Hazard> of_write, Partition partition,
                                     bool by_row) const {
  const int write = of_write.front().write;
  const std::optional<WriteMap> map = map_writes(write, partition, by_row);
  if (!map) return true;
  // The map alone shows whether the write meets itself.
  std::vector<Hazard> others;
  for (const Hazard& hazard : of_write) {
    if (hazard.other != write || hazard.strict) others.push_back(hazard);
    if (hazard.other == write && map->is_shared()) return true;
  }
  std::atomic<bool> found = false;
  team_.for_each(part_count(partition), [&](int part) {
    if (map->conflicts(loop_, others, rows_of(partition, part), by_row ? WriteMap::kEachRow : part))
      found = true;
  });
  return found;
}

}  // namespace quartet::detail
