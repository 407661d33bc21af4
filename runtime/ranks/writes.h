// What a loop writes, by the way in which it reaches the other ranks.
#pragma once

#include <optional>
#include <vector>

#include "runtime/dependence/hazards.h"
#include "runtime/ranks/pipeline.h"

namespace quartet::detail::ranks {

class Writes {
 public:
  Writes() = default;
  // On all ranks together. Both must outlive it.
  Writes(const Loop& loop, Schedule& schedule);

  // Why the loop cannot be split, or null.
  const char* obstacle() const { return obstacle_; }
  bool scatters() const { return !scatters_.empty(); }

  // Whether this rank's rows touch, through the hazard's other access, what it forbids them.
  bool conflict(const Hazard& hazard) const;
  // Whether a pipeline can bring the other access what the write has written; and the flows for such hazards.
  bool can_flow(const Hazard& hazard) const;
  std::vector<Flow> flows(AccessSet written, AccessSet reads) const;

  // On all ranks together: before any halo is fetched, just before the rows run, and after them.
  void place() const;
  // Returns the loop that this rank's rows are to run.
  Loop begin(bool is_kept);
  void end();

 private:
  // Each rank writes one stretch, which it then owns.
  struct Stretch {
    AccessSet accesses;
    std::vector<Extent> of_ranks;
    Extent all;
    bool is_floating;
    std::size_t grain;
    std::optional<Access> strided = {};  // unless only the inspector knows which row writes where
  };
  // Anything else is sent to all ranks at once.
  struct Pieces {
    int access;
    std::vector<Runs> of_ranks;
  };
  // A rank accumulates its terms apart from the array, and the owners then combine those that are not
  // neutral.
  struct Scattered {
    QuartetScatter* partial;
    Extent all;
    Transfer* kept_halo = nullptr;
    Transfer unkept_halo = {};
    Extent own = {};  // what its rows may touch of its own elements

    Transfer& halo() { return kept_halo != nullptr ? *kept_halo : unkept_halo; }
  };

  void find_scatters();
  void add_inspected(int access);
  void add_strided(int first, AccessSet& left);
  void begin_scatter(Scattered& scatter, bool is_kept) const;
  void end_scatter(Scattered& scatter) const;

  const Loop* loop_ = nullptr;
  Schedule* schedule_ = nullptr;
  const char* obstacle_ = nullptr;
  std::vector<Stretch> stretches_;
  std::vector<Pieces> pieces_;
  std::vector<Scattered> scatters_;
};

}  // namespace quartet::detail::ranks
