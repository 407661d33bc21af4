// What ranks add to a run of a product on a mesh: the aligned source goes out to the processors, and their
// partial results come home. Whatever the mesh, the user's vectors stay in stretches of consecutive elements.
#pragma once

#include <memory>
#include <vector>

#include "runtime/ranks/dealer.h"
#include "runtime/ranks/halos.h"

namespace quartet::detail::ranks {

// All of it acts on all ranks together.
class MeshExchange {
 public:
  // Null if ranks should run their rows whole. `stays` says that vectors stay spread between loops,
  // and that the result will be kept.
  static std::shared_ptr<MeshExchange> choose(const Loop& loop, const Schedule& schedule, const Hints& hints,
                                              bool stays, RunRecord& record);

  // `reads` are the accesses that need halos if rows run whole. False, with no value changed, if they must.
  bool run(const Loop& loop, const Schedule& schedule, Halos& halos, AccessSet reads, RunRecord& record);

 private:
  void find_homes(const Loop& loop, const Schedule& schedule, const RankDealer& dealer);
  void plan_transfers();
  void fetch_source(const Loop& loop, const Schedule& schedule, Halos& halos, AccessSet reads) const;
  bool use_results(const Loop& loop, Range own_rows) const;

  MeshChoice choice_ = {};
  std::optional<Layout> layout_;
  std::vector<Range> home_rows_, home_columns_;  // of each rank, as indices
  bool reads_own_columns_ = true;                // no two ranks' rows read the same
  long entries_ = 0;                             // of own processors
  Transfer source_, partials_;
  bool is_new_ = true;
};

}  // namespace quartet::detail::ranks
