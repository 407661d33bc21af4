// Brings each rank what its rows read and others own.
#pragma once

#include <vector>

#include "runtime/ranks/schedule.h"
#include "runtime/ranks/shards.h"

namespace quartet::detail::ranks {

// All of it acts on all ranks together.
class Halos {
 public:
  Halos(const Loop& loop, Schedule& schedule) : loop_(loop), schedule_(schedule) {}

  // With `is_kept`, the halo of a inspected access is just what it reads, and is still on its way afterwards.
  // Otherwise finding that out would cost more than sending its hull.
  void start(AccessSet accesses, bool is_kept);
  // Likewise for needs that are not those of an access. `user` is as for Schedule::halo().
  void start(int user, RankExtents hulls, Address origin,
             const std::function<Runs(const Ownership&)>& find_needs);

  bool interior_may_run() const { return !interior_waits_; }
  void finish();

 private:
  struct Pending {
    const Shards* shards;
    const Transfer* halo;
    Address origin;
  };

  void fetch_hulls(AccessSet accesses) const;

  const Loop& loop_;
  Schedule& schedule_;
  Exchange exchange_;
  std::vector<Pending> pending_;
  bool interior_waits_ = false;
};

}  // namespace quartet::detail::ranks
