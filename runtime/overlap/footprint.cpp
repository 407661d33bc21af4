#include "runtime/overlap/footprint.h"

#include <algorithm>

namespace quartet::detail {

Footprint::Footprint(const Loop& loop, OverlapMemory* kept, std::pmr::memory_resource* memory)
    : loop_(loop), kept_(kept), cuts_(memory), hulls_(memory) {
  if (kept == nullptr || kept->measured == 0) return;
  measured_ = kept->measured;
  cuts_.assign(kept->cuts.begin(), kept->cuts.end());
  hulls_.resize(static_cast<std::size_t>(part_count(cuts_)) * loop.access_count);
  // Followers, which have no walk, may have added accesses then or now.
  const std::size_t kept_accesses = kept->hulls.size() / part_count(cuts_);
  for (int part = 0; part < part_count(cuts_); ++part) {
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
                  [&](int access) { known &= !is_walked(loop_, loop_.accesses[access]); });
  return known;
}

void Footprint::measure_whole(AccessSet wanted, Cuts cuts, const Team& team) {
  if (!knows(wanted)) measure_parts(wanted, cuts, team);
}

void Footprint::measure_parts(AccessSet wanted, Cuts cuts, const Team& team) {
  if (knows(wanted) && ((wanted & measured_) == 0 || std::ranges::equal(cuts, cuts_))) return;
  // What is kept must also serve runs whose vectors lie elsewhere, and so raise other hazards.
  const Ruler ruler(loop_, kept_ != nullptr ? ~AccessSet{0} : wanted);
  measured_ = 0;
  cuts_.assign(cuts.begin(), cuts.end());
  hulls_.assign(static_cast<std::size_t>(part_count(cuts)) * loop_.access_count, Extent());
  team.for_each(part_count(cuts), [&](std::int64_t part) {
    std::array<Extent, kMaxAccesses> own;
    ruler.measure(rows_of(cuts, static_cast<int>(part)), own.data());
    std::copy_n(own.begin(), loop_.access_count, &hull(static_cast<int>(part), 0));
  });
  measured_ = ruler.measured();
  if (kept_ != nullptr) keep();
}

void Footprint::keep() {
  kept_->measured = 0;
  kept_->cuts.assign(cuts_.begin(), cuts_.end());
  kept_->hulls.resize(hulls_.size());
  for (std::size_t k = 0; k < hulls_.size(); ++k) {
    kept_->hulls[k] = {hulls_[k].begin - loop_.accesses[k % loop_.access_count].base, hulls_[k].bytes()};
  }
  kept_->measured = measured_;
}

Extent Footprint::whole(int access) const {
  if ((measured_ & only(access)) == 0) return described_extent(loop_, loop_.accesses[access]);
  Extent all;
  for (int part = 0; part < part_count(cuts_); ++part) all.add(hull(part, access));
  return all;
}

Extent Footprint::part(int access, Cuts cuts, int part) const {
  if ((measured_ & only(access)) == 0)
    return described_extent(loop_, loop_.accesses[access], rows_of(cuts, part));
  return std::ranges::equal(cuts, cuts_) ? hull(part, access) : whole(access);
}

}  // namespace quartet::detail
