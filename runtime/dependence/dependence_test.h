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

class DependenceTest {
 public:
  // `work` is in entries. `known` is null unless a plan keeps the results.
  DependenceTest(const Loop& loop, const Team& team, long work, KnownDependences* known,
                 std::pmr::memory_resource* memory)
      : loop_(loop),
        team_(team),
        work_(work),
        known_(known),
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
  bool fail(const Hazard& hazard);
  void drop_disjoint(Hazards& hazards, Partition partition);
  bool hulls_conflict(const Hazard& hazard, Partition partition) const;
  const Hazard* evident_conflict(const Hazards& hazards, Partition partition) const;
  bool exact_test_pays(const Hazards& hazards, Partition partition) const;
  bool passes_exactly(const Hazards& hazards, Partition partition, bool by_row) const;
  std::optional<WriteMap> map_writes(int write, Partition partition, bool by_row) const;
  bool write_conflicts(std::span<const Hazard> of_write, Partition partition, bool by_row) const;

  const Loop& loop_;
  const Team& team_;
  long work_;
  KnownDependences* known_;
  std::pmr::memory_resource* memory_;
  Footprint footprint_;
  Hazard culprit_ = {0, 0, false};
};

}  // namespace quartet::detail
