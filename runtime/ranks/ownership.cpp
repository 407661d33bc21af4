#include "runtime/ranks/ownership.h"

#include <array>

#include "runtime/simd/hash.h"

namespace quartet::detail::ranks {

void Ownership::give(RankExtents extents) {
  std::vector<Segment> given;
  bool is_so = true;
  for (int rank = 0; rank < std::ssize(extents); ++rank) {
    if (!extents[rank].empty()) given.push_back({extents[rank], rank});
    is_so = is_so && owns(rank, extents[rank]);
  }
  if (is_so) return;

  const Ownership sorted(std::move(given));
  std::vector<Segment> joined;
  const auto append = [&](Extent bytes, int owner) {
    if (!joined.empty() && joined.back().owner == owner && joined.back().bytes.end == bytes.begin) {
      joined.back().bytes.end = bytes.end;
    } else {
      joined.push_back({bytes, owner});
    }
  };
  Address reached = 0;
  for (const auto& [bytes, owner] : sorted.segments_) {
    for_each_in({std::exchange(reached, bytes.end), bytes.begin}, append);
    append(bytes, owner);
  }
  for_each_in({reached, ~Address{0}}, append);
  segments_ = std::move(joined);
}

bool Ownership::owns(int rank, Extent extent) const {
  std::size_t owned = 0;
  for_each_in(extent, [&](Extent part, int owner) { owned += owner == rank ? part.bytes() : 0; });
  return owned == extent.bytes();
}

bool Ownership::is_valid_on(int rank, Extent extent) const {
  bool is_valid = true;
  for_each_in(extent, [&](Extent /*part*/, int owner) { is_valid = is_valid && owner == rank; });
  return is_valid;
}

bool Ownership::serves(RankExtents extents) const {
  for (int rank = 0; rank < std::ssize(extents); ++rank) {
    if (!is_valid_on(rank, extents[rank])) return false;
  }
  return true;
}

std::uint64_t Ownership::signature(Extent extent, Address origin) const {
  std::uint64_t hash = 0;
  for_each_in(extent, [&](Extent part, int owner) {
    const std::array words = {part.begin - origin, part.end - origin, static_cast<Address>(owner)};
    hash = hash_bytes(words.data(), sizeof words, hash);
  });
  return hash;
}

}  // namespace quartet::detail::ranks
