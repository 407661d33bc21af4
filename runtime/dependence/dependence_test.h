// Decides whether a loop's hazards are real, by ever closer looks: the hull of each access, the hulls of each
// part, and at last every address.
#pragma once

#include <functional>
#include <optional>

#include "runtime/dependence/footprint.h"
#include "runtime/dependence/write_map.h"

namespace quartet::detail {

// The verdict of an exact test, which is made only if `known`, which may be null, has none for these hazards
// and owners with their arrays as far apart as they now are.
bool remembered_verdict(KnownDependences* known, const Loop& loop, std::span<const Hazard> hazards,
                        Partition owners, const std::function<bool()>& judge);

// What a loop was last refused. Refusing is always safe, so this may be kept with no fingerprint.
struct LastConflict {
  Reorderings reorderings;
  Hazard culprit = {0, 0, false};
  Address distance = 0;    // between the culprit's arrays
  unsigned long runs = 0;  // in a row
  bool is_proven = false;  // otherwise an exact test might clear it
};

class DependenceTest {
 public:
  // `work` is in entries. `known` is null unless a plan keeps the results. Until then `last`, which may be
  // null too, spares a loop that keeps being refused.
  DependenceTest(const Loop& loop, const Team& team, long work, KnownDependences* known, LastConflict* last,
                 std::pmr::memory_resource* memory)
      : loop_(loop),
        team_(team),
        work_(work),
        known_(known),
        last_(last),
        memory_(memory),
        footprint_(loop, known, memory) {}

  // True if these reorderings cannot show. It may also say false where finding out would cost more than
  // running the loop as written.
  bool permits(Reorderings reorderings, Partition partition);
  // The hazards whose accesses have overlapping hulls. The loop must be safe to inspect.
  Hazards close_hazards(Reorderings reorderings, Partition partition);

  // The last hazard that permits() could not rule out.
  const Hazard& culprit() const { return culprit_; }
  Footprint& footprint() { return footprint_; }

 private:
  bool clears(Hazards& hazards, Partition partition, bool by_row);
  bool fail(const Hazard& hazard, bool is_proven = false);
  void drop_disjoint(Hazards& hazards, Partition partition);
  bool hulls_conflict(const Hazard& hazard, Partition partition) const;
  const Hazard* evident_conflict(const Hazards& hazards, Partition partition) const;
  bool probe_proves(const Hazard& hazard, Partition partition) const;
  bool exact_test_pays(const Hazards& hazards, Partition partition) const;
  bool passes_exactly(const Hazards& hazards, Partition partition, bool by_row) const;
  std::optional<WriteMap> map_writes(int write, Partition partition, bool by_row) const;
  bool write_conflicts(std::span<const Hazard> of_write, Partition partition, bool by_row) const;

  const Loop& loop_;
  const Team& team_;
  long work_;
  KnownDependences* known_;
  LastConflict* last_;
  std::pmr::memory_resource* memory_;
  Footprint footprint_;
  Hazard culprit_ = {0, 0, false};
  bool is_proven_ = false;
};

}  // namespace quartet::detail
