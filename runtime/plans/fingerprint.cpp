#include "runtime/plans/fingerprint.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <numbers>
#include <numeric>

#include "runtime/formats/banks.h"
#include "runtime/simd/hash.h"

namespace quartet::detail {
namespace {

// The longest input that xxHash takes with no set-up. Larger blocks make a sample dearer, and hash twice as
// fast.
constexpr std::size_t kSmallBlockBytes = 240;
constexpr std::size_t kLargeBlockBytes = 1024;
constexpr std::size_t kLargeArrayBytes = std::size_t{4} << 20;
// A run samples one block in this many, within these limits: a larger sample finds a small edit sooner.
constexpr std::size_t kBlocksPerSample = 16384;
constexpr std::size_t kLargestSample = 16;
// Fewer blocks than this are not worth waking a team for, nor a system call in every run.
constexpr std::size_t kManyBlocks = 2048;

// Calls `visit(block)` for each, taking turns between a few stretches, which are read faster than one.
template <class Visit>
void for_each_block(Range blocks, const Visit& visit) {
  constexpr long kStretches = formats::kBanks;
  const long stretch = (blocks.size() + kStretches - 1) / kStretches;
  for (long first = blocks.first; first < blocks.first + stretch; ++first) {
    for (long block = first; block < blocks.end; block += stretch) visit(block);
  }
}

}  // namespace

Fingerprint::Fingerprint(std::shared_ptr<const Cover> cover, bool may_vanish, const Team& team)
    : cover_(std::move(cover)),
      may_vanish_(may_vanish),
      block_bytes_(cover_->size() < kLargeArrayBytes ? kSmallBlockBytes : kLargeBlockBytes),
      hashes_((cover_->size() + block_bytes_ - 1) / block_bytes_) {
  for_each_share(team_for_all(team), static_cast<long>(hashes_.size()), [&](Range blocks) {
    for_each_block(blocks, [&](long block) { hashes_[block] = hash_of(block); });
  });
  // Steps of the golden ratio leave no large gap at any time, and in the end visit every block.
  sample_step_ = static_cast<std::size_t>(static_cast<double>(hashes_.size()) / std::numbers::phi) + 1;
  while (std::gcd(sample_step_, hashes_.size()) > 1) ++sample_step_;
}

bool Fingerprint::sample_matches() {
  if (hashes_.empty()) return true;
  const bool probe = may_vanish_ && hashes_.size() >= kManyBlocks;
  const std::size_t blocks = std::clamp<std::size_t>(hashes_.size() / kBlocksPerSample, 1, kLargestSample);
  for (std::size_t k = 0; k < blocks; ++k) {
    const std::size_t block = next_sample_;
    next_sample_ = (next_sample_ + sample_step_) % hashes_.size();
    if (probe && !cover_->is_mapped(block * block_bytes_, block_size(block))) return false;
    if (hash_of(block) != hashes_[block]) return false;
  }
  return true;
}

bool Fingerprint::matches(const Team& team, bool may_be_freed) const {
  if ((may_be_freed || may_vanish_) && !cover_->is_mapped(0, cover_->size())) return false;
  std::atomic<bool> same = true;
  for_each_share(team_for_all(team), static_cast<long>(hashes_.size()), [&](Range blocks) {
    for_each_block(blocks, [&](long block) {
      if (hash_of(block) != hashes_[block]) same = false;
    });
  });
  return same;
}

std::uint64_t Fingerprint::hash(std::uint64_t seed) const {
  return hash_bytes(hashes_.data(), hashes_.size() * sizeof(hashes_[0]), seed + cover_->hull().begin);
}

std::size_t Fingerprint::block_size(std::size_t block) const {
  return std::min(block_bytes_, cover_->size() - block * block_bytes_);
}

std::uint32_t Fingerprint::hash_of(std::size_t block) const {
  std::array<std::byte, kLargeBlockBytes> buffer;
  const std::size_t size = block_size(block);
  return static_cast<std::uint32_t>(
      hash_bytes(cover_->read(block * block_bytes_, size, buffer.data()), size));
}

Team Fingerprint::team_for_all(const Team& team) const {
  return hashes_.size() >= kManyBlocks ? team : Team();
}

}  // namespace quartet::detail
