#include "runtime/ranks/shards.h"

#include <numeric>

#include "runtime/simd/hash.h"

namespace quartet::detail::ranks {
namespace {

constexpr std::size_t kKeptDeliveries = 16;

}  // namespace

void Shards::give(RankExtents written, bool is_floating, std::size_t grain) {
  grain_ = std::gcd(grain, is_whole() ? 0 : grain_);
  is_floating_ = is_floating && (is_floating_ || is_whole());
  owners_.give(written);
  last_write_ = ++writes_;
  delivered_.clear();
  dealt = {};
  account_ = Charge::present();
}

void Shards::fetch(std::span<const Runs> needs) {
  std::uint64_t key = 0;
  for (const Runs& runs : needs) {
    key = hash_bytes(&key, sizeof key);
    for (const Extent run : runs) {
      const Extent offsets = moved(common_part(run, bytes_), -bytes_.begin);
      key = hash_bytes(&offsets, sizeof offsets, key);
    }
  }
  if (is_due(key)) Transfer::of_known_needs(owners_, needs, bytes_.begin).run(bytes_.begin, grain_);
}

void Shards::take_over(RankExtents extents, bool is_floating, std::size_t grain) {
  acquire(extents);
  give(extents, is_floating, grain);
}

void Shards::acquire(RankExtents extents) {
  if (owners_.serves(extents)) return;
  std::vector<Runs> needs;
  for (const Extent extent : extents) needs.push_back({extent});
  fetch(needs);
}

void Shards::make_whole(Address distance) {
  if (is_whole()) return;
  const Charge to_writer(account_);
  const std::vector<Extent> everything(world.size, bytes_);
  Transfer::of_known_needs(owners_, everything, bytes_.begin)
      .run(bytes_.begin + distance, distance == 0 ? grain_ : 0);
  owners_.clear();
  dealt = {};
}

void Shards::copy_owners(const Shards& other) {
  owners_.clear();
  other.owners_.for_each_in(other.bytes_, [&](Extent part, int owner) {
    std::vector<Extent> extents(owner + 1);
    extents.back() = common_part(moved(part, bytes_.begin - other.bytes_.begin), bytes_);
    owners_.give(extents);
  });
  is_floating_ = other.is_floating_;
  grain_ = 0;
  dealt = other.dealt;
  delivered_.clear();
}

bool Shards::is_due(std::uint64_t key) {
  if (std::ranges::count(delivered_, key) > 0) return false;
  if (delivered_.size() == kKeptDeliveries) delivered_.erase(delivered_.begin());
  delivered_.push_back(key);
  return true;
}

}  // namespace quartet::detail::ranks
