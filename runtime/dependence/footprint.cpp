#include "runtime/dependence/footprint.h"

#include <algorithm>

namespace quartet::detail {

Footprint::Footprint(const Loop& loop, KnownDependences* kept, std::pmr::memory_resource* memory)
    : loop_(loop), kept_(kept), partition_(memory), hulls_(memory) {
  if (kept == nullptr || kept->measured == 0) return;
  measured_ = kept->measured;
  partition_.assign(kept->partition.begin(), kept->partition.end());
  hulls_.resize(static_cast<std::size_t>(part_count(partition_)) * loop.access_count);
  // Followers, which have no inspector, may have added accesses then or now.
  const std::size_t kept_accesses = kept->hulls.size() / part_count(partition_);
  for (int part = 0; part < part_count(partition_); ++part) {
    for_each_access(measured_, [&](int access) {
      const auto [offset, bytes] = kept->hulls[part * kept_accesses + access];
      const Address begin = loop.accesses[access].base + offset;
      if (bytes > 0) hull(part, access) = {begin, begin + bytes};
    });
  }
}

bool Footprint::knows(AccessSet wanted) const {
  bool known = true;
  for_each_access(wanted & ~measured_,
                  [&](int access) { known &= !needs_inspector(loop_, loop_.accesses[access]); });
  return known;
}

void Footprint::measure_whole(AccessSet wanted, Partition partition, const Team& team) {
  if (!knows(wanted)) measure_parts(wanted, partition, team);
}

void Footprint::measure_parts(AccessSet wanted, Partition partition, const Team& team) {
  if (knows(wanted) && ((wanted & measured_) == 0 || std::ranges::equal(partition, partition_))) return;
  // What is kept must also serve runs whose vectors lie elsewhere, and so raise other hazards.
  const HullFinder finder(loop_, kept_ != nullptr ? ~AccessSet{0} : wanted);
  measured_ = 0;
  partition_.assign(partition.begin(), partition.end());
  hulls_.assign(static_cast<std::size_t>(part_count(partition)) * loop_.access_count, Extent());
  team.for_each(part_count(partition), [&](std::int64_t part) {
    std::array<Extent, kMaxAccesses> own;
    finder.measure(rows_of(partition, static_cast<int>(part)), own.data());
    std::copy_n(own.begin(), loop_.access_count, &hull(static_cast<int>(part), 0));
  });
  measured_ = finder.measured();
  if (kept_ != nullptr) keep();
}

void Footprint::keep() {
  kept_->measured = 0;
  kept_->partition.assign(partition_.begin(), partition_.end());
  kept_->hulls.resize(hulls_.size());
  for (std::size_t k = 0; k < hulls_.size(); ++k) {
    kept_->hulls[k] = {hulls_[k].begin - loop_.accesses[k % loop_.access_count].base, hulls_[k].bytes()};
  }
  kept_->measured = measured_;
}

Extent Footprint::whole(int access) const {
  if ((measured_ & only(access)) == 0) return described_extent(loop_, loop_.accesses[access]);
  Extent all;
  for (int part = 0; part < part_count(partition_); ++part) all.add(hull(part, access));
  return all;
}

Extent Footprint::part(int access, Partition partition, int part) const {
  if ((measured_ & only(access)) == 0)
    return described_extent(loop_, loop_.accesses[access], rows_of(partition, part));
  return std::ranges::equal(partition, partition_) ? hull(part, access) : whole(access);
}

}  // namespace quartet::detail
