// Decides whether a loop's hazards are real, by ever closer looks: the hull of each access, the hulls of each
// part, and at last every address.
#pragma once

#include <functional>

#include "runtime/overlap/footprint.h"
#include "runtime/overlap/hazards.h"

namespace quartet::detail {

// Identifies where a loop's arrays lie. Under one plan, equal placements have equal conflicts.
Digest placement_of(const Loop& loop, std::uint64_t circumstances);

// The verdict of an exact test, which is made only if `kept`, which may be null, has none for the placement.
bool remembered_verdict(OverlapMemory* kept, Digest placement, const std::function<bool()>& judge);

class Referee {
 public:
  // `work` is in entries. `kept` is null unless a plan keeps the results.
  Referee(const Loop& loop, long work, OverlapMemory* kept, std::pmr::memory_resource* memory)
      : loop_(loop), work_(work), kept_(kept), footprint_(loop, kept, memory) {}

  // True if no hazard comes to a conflict when the rows are cut like this. It may also say false where
  // finding out would cost more than running the loop as written.
  bool passes(Hazards hazards, Cuts cuts, const Team& team);

  // Drops the hazards whose accesses have disjoint hulls. The walk must be safe.
  void drop_disjoint(Hazards& hazards, Cuts cuts, const Team& team);

  // The last hazard that passes() could not rule out.
  const Hazard& culprit() const { return culprit_; }

  Footprint& footprint() { return footprint_; }

 private:
  bool fail(const Hazard& hazard);
  bool hulls_conflict(const Hazard& hazard, Cuts cuts) const;
  const Hazard* evident_conflict(const Hazards& hazards, Cuts cuts) const;
  bool marking_pays(const Hazards& hazards, Cuts cuts) const;
  bool passes_exactly(const Hazards& hazards, Cuts cuts, const Team& team) const;
  bool marks_conflict(int write, const Hazards& hazards, Cuts cuts, const Team& team) const;

  const Loop& loop_;
  long work_;
  OverlapMemory* kept_;
  Footprint footprint_;
  Hazard culprit_ = {0, 0, false};
};

}  // namespace quartet::detail
