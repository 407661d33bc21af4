#include "runtime/dependence/address_map.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace quartet::detail {
namespace {

// A map may have this many words, and one more for each unit of work.
constexpr std::size_t kFreeWords = 1 << 14;

std::size_t word_count(Extent zone, Address alignment) {
  return (zone.bytes() >> std::countr_zero(alignment)) / 64 + 1;
}

}  // namespace

AddressMap::AddressMap(Extent zone, Address alignment)
    : zone_(zone), shift_(std::countr_zero(alignment)), words_(word_count(zone, alignment)) {}

bool AddressMap::affordable(Extent zone, Address alignment, long work) {
  return word_count(zone, alignment) <= kFreeWords + static_cast<std::size_t>(work);
}

void AddressMap::mark(Extent touched) {
  for_each_word(touched, [&](std::size_t index, std::uint64_t bits) {
    const std::atomic_ref word(words_[index]);
    if ((word.load(std::memory_order_relaxed) & bits) != bits) word.fetch_or(bits, std::memory_order_relaxed);
  });
}

std::size_t AddressMap::find(std::size_t start, bool marked) const {
  std::uint64_t candidates = kAll << start % 64;
  for (std::size_t index = start / 64; index < words_.size(); ++index, candidates = kAll) {
    const std::uint64_t found = (marked ? words_[index] : ~words_[index]) & candidates;
    if (found != 0) return index * 64 + std::countr_zero(found);
  }
  return granules();
}

}  // namespace quartet::detail
