#include "runtime/overlap/referee.h"

#include <algorithm>
#include <optional>

#include "runtime/overlap/address_map.h"
#include "runtime/support/parts.h"

namespace quartet::detail {
namespace {

// Rows that are sampled before all are walked.
constexpr long kProbeRows = 32;
// Costs, as multiples of running one entry: the two walks of an exact test, for each entry; marking one run.
constexpr double kWalkCost = 0.7;
constexpr double kMarkCost = 3;
// Solvers rotate a few vectors through one loop; more placements than this are forgotten.
constexpr std::size_t kKeptVerdicts = 64;

// Where the last part begins: there, if anywhere, it leans on the rows of the part before.
Range probe_rows(Cuts cuts) {
  const Range rows = rows_of(cuts, part_count(cuts) - 1);
  return {rows.first, std::min(rows.end, rows.first + kProbeRows)};
}

// What one part touches in the hull of a write.
struct PartMarks {
  AddressMap written, other;
};

bool overlap_between_parts(const std::vector<std::optional<PartMarks>>& parts, const AddressMap& forbidden,
                           bool writes_may_meet) {
  for (std::size_t word = 0; word < forbidden.words().size(); ++word) {
    std::uint64_t written = 0, other = 0, conflicts = 0;
    for (const auto& part : parts) {
      const std::uint64_t own_written = part->written.words()[word], own_other = part->other.words()[word];
      conflicts |=
          (own_written & other) | (own_other & written) | (writes_may_meet ? 0 : own_written & written);
      written |= own_written;
      other |= own_other;
    }
    if ((conflicts | (written & forbidden.words()[word])) != 0) return true;
  }
  return false;
}

}  // namespace

Digest placement_of(const Loop& loop, std::uint64_t circumstances) {
  std::array<std::uint64_t, 3 * kMaxAccesses + 1> words;
  std::size_t count = 0;
  words[count++] = circumstances;
  for (const Access& access : std::span(loop.accesses, loop.access_count)) {
    words[count++] = access.base;
    words[count++] = access.last;
    words[count++] = access.width;
  }
  return digest_of({words.data(), count});
}

bool remembered_verdict(OverlapMemory* kept, Digest placement, const std::function<bool()>& judge) {
  if (kept == nullptr) return judge();
  for (const auto& [known, verdict] : kept->verdicts) {
    if (known == placement) return verdict;
  }
  const bool verdict = judge();
  if (kept->verdicts.size() == kKeptVerdicts) kept->verdicts.pop_back();
  kept->verdicts.emplace_back(placement, verdict);
  return verdict;
}

bool Referee::passes(Hazards hazards, Cuts cuts, const Team& team) {
  if (hazards.empty()) return true;
  if (!walk_is_safe(loop_)) return fail(hazards.front());
  const bool hurried = kept_ == nullptr && part_count(cuts) > 1;
  if (const Hazard* evident = hurried ? evident_conflict(hazards, cuts) : nullptr) {
    if (!marking_pays(Hazards({*evident}, hazards.get_allocator()), cuts)) return fail(*evident);
  }

  drop_disjoint(hazards, cuts, team);
  if (hazards.empty()) return true;

  footprint_.measure_parts(accesses_of(hazards), cuts, team);
  std::erase_if(hazards, [&](const Hazard& hazard) { return !hulls_conflict(hazard, cuts); });
  if (hazards.empty()) return true;

  for (const Hazard& hazard : hazards) {
    if (is_certain(loop_, hazard)) return fail(hazard);
  }
  if (kept_ == nullptr && !marking_pays(hazards, cuts)) return fail(hazards.front());
  return passes_exactly(hazards, cuts, team) || fail(hazards.front());
}

void Referee::drop_disjoint(Hazards& hazards, Cuts cuts, const Team& team) {
  footprint_.measure_whole(accesses_of(hazards), cuts, team);
  std::erase_if(hazards, [&](const Hazard& hazard) {
    return !footprint_.whole(hazard.write).overlaps(footprint_.whole(hazard.other));
  });
}

bool Referee::fail(const Hazard& hazard) {
  culprit_ = hazard;
  return false;
}

bool Referee::hulls_conflict(const Hazard& hazard, Cuts cuts) const {
  if (hazard.strict) return true;
  std::vector<Extent> others(part_count(cuts));
  for (int part = 0; part < part_count(cuts); ++part)
    others[part] = footprint_.part(hazard.other, cuts, part);
  for (int part = 0; part < part_count(cuts); ++part) {
    const Extent written = footprint_.part(hazard.write, cuts, part);
    for (int other = 0; other < part_count(cuts); ++other) {
      if (other != part && written.overlaps(others[other])) return true;
    }
  }
  return false;
}

// Spares a sweep such as Gauss-Seidel a walk over all its rows.
const Hazard* Referee::evident_conflict(const Hazards& hazards, Cuts cuts) const {
  const Ruler ruler(loop_, accesses_of(hazards));
  std::array<Extent, kMaxAccesses> probed;
  const Range probe = probe_rows(cuts);
  ruler.measure(probe, probed.data());
  const auto found = std::ranges::find_if(hazards, [&](const Hazard& hazard) {
    const Access& write = loop_.accesses[hazard.write];
    return write.kind == Access::Kind::strided && (ruler.measured() & only(hazard.other)) != 0 &&
           probed[hazard.other].overlaps(described_extent(loop_, write, {0, probe.first}));
  });
  return found != hazards.end() ? &*found : nullptr;
}

bool Referee::marking_pays(const Hazards& hazards, Cuts cuts) const {
  const Range probe = probe_rows(cuts);
  double runs = 0;
  for_each_run(loop_, accesses_of(hazards), probe, [&](int /*access*/, Extent /*run*/) { ++runs; });
  runs *= static_cast<double>(loop_.rows.count()) / static_cast<double>(std::max(probe.size(), 1L));
  const auto work = static_cast<double>(work_);
  return (1 + kWalkCost) * work + kMarkCost * runs < part_count(cuts) * work;
}

bool Referee::passes_exactly(const Hazards& hazards, Cuts cuts, const Team& team) const {
  std::uint64_t circumstances = hash_bytes(cuts.data(), cuts.size_bytes());
  AccessSet written = 0;
  for (const Hazard& hazard : hazards) {
    const std::array words = {hazard.write, hazard.other, hazard.strict ? 1 : 0};
    circumstances = hash_bytes(words.data(), sizeof words, circumstances);
    written |= only(hazard.write);
  }
  return remembered_verdict(kept_, placement_of(loop_, circumstances), [&] {
    bool verdict = true;
    for_each_access(written,
                    [&](int write) { verdict = verdict && !marks_conflict(write, hazards, cuts, team); });
    return verdict;
  });
}

bool Referee::marks_conflict(int write, const Hazards& hazards, Cuts cuts, const Team& team) const {
  AccessSet strict = 0, between_parts = 0;
  for (const Hazard& hazard : hazards) {
    if (hazard.write == write) (hazard.strict ? strict : between_parts) |= only(hazard.other);
  }
  const Access& access = loop_.accesses[write];
  const Extent zone = footprint_.whole(write);
  const Address stride = access.kind == Access::Kind::strided ? stride_of(loop_, access) : 0;
  const Address alignment = access.width | stride | zone.bytes();
  if (!AddressMap::affordable(zone, alignment, work_)) return true;

  AddressMap forbidden(zone, alignment);
  std::vector<std::optional<PartMarks>> parts(part_count(cuts));
  try_each(team, part_count(cuts), [&](int part) {
    PartMarks& marks = parts[part].emplace(PartMarks{{zone, alignment}, {zone, alignment}});
    for_each_run(loop_, only(write) | strict | between_parts, rows_of(cuts, part), [&](int id, Extent run) {
      if ((strict & only(id)) != 0) forbidden.mark(run);
      if (id == write) {
        marks.written.mark(run);
      } else if ((between_parts & only(id)) != 0) {
        marks.other.mark(run);
      }
    });
  });
  return overlap_between_parts(parts, forbidden, (between_parts & only(write)) == 0);
}

}  // namespace quartet::detail
