// A loop's *footprint* is the hull of what each part touches through each access.
#pragma once

#include <memory_resource>
#include <utility>
#include <vector>

#include "runtime/dependence/touches.h"
#include "runtime/simd/hash.h"

namespace quartet::detail {

// What a plan remembers of one loop's dependence tests. Hulls count from the bases of their accesses, so they
// serve whichever vectors the loop is given next.
struct KnownDependences {
  struct Hull {
    Address offset;
    std::size_t bytes;
  };

  AccessSet measured = 0;
  std::vector<long> partition;
  std::vector<Hull> hulls;                        // by part, then access
  std::vector<std::pair<Digest, bool>> verdicts;  // of exact tests, by what was asked
};

class Footprint {
 public:
  // `kept` may be null.
  Footprint(const Loop& loop, KnownDependences* kept, std::pmr::memory_resource* memory);

  // Makes whole() exact for these accesses. It measures by this partition, unless it has done so by another.
  void measure_whole(AccessSet wanted, Partition partition, const Team& team);
  // Makes part() exact too.
  void measure_parts(AccessSet wanted, Partition partition, const Team& team);

  Extent whole(int access) const;
  Extent part(int access, Partition partition, int part) const;

 private:
  bool knows(AccessSet wanted) const;
  Extent& hull(int part, int access) { return hulls_[part * loop_.access_count + access]; }
  const Extent& hull(int part, int access) const { return hulls_[part * loop_.access_count + access]; }
  void keep();

  const Loop& loop_;
  KnownDependences* kept_;
  AccessSet measured_ = 0;
  std::pmr::vector<long> partition_;
  std::pmr::vector<Extent> hulls_;
};

}  // namespace quartet::detail
