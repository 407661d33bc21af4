// Gives the processors of a mesh to the ranks. Each rank inspects its own rows and sends the entries to their
// processors, so it stores no other blocks than theirs.
#pragma once

#include "runtime/mesh/choice.h"
#include "runtime/mesh/layout.h"
#include "runtime/ranks/schedule.h"

namespace quartet::detail::ranks {

inline bool is_in_source(const Access& access) { return access.is_in_source; }

// All of it but owns() acts on all ranks together.
class RankDealer final : public Dealer {
 public:
  using Dealer::Dealer;

  // Null if ranks should run their rows whole. `stays` says that vectors stay spread, and the layout is kept.
  std::optional<MeshChoice> choose(const Loop& loop, const Schedule& schedule, const Hints& hints,
                                   bool stays);

  bool owns(int processor) const override { return rank_of_[processor] == world.rank; }
  void join(Census& census) override;
  void sum(std::vector<std::int64_t>& weights) override;
  void deliver(distributions::Entries& batch, const distributions::LocalMatrices& to) override;

  std::vector<Census> of_ranks;

 private:
  MeshChoice take_square_mesh(const Loop& loop, Partition partition, int threads);

  std::vector<int> rank_of_;  // each processor's. It rises along a mesh row
};

}  // namespace quartet::detail::ranks
