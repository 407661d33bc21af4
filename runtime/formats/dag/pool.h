// Hash-consing: an array of lists in which a list that comes again is given its earlier place.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>
#include <span>
#include <vector>

#include "runtime/support/hash.h"

namespace quartet::formats::dag {

// Appends to `items`, which outlives it. Lists are equal only if their bits are.
template <class Items>
class Pool {
 public:
  using List = std::span<const typename Items::value_type>;

  Pool(Items& items, std::size_t most_lists)
      : items_(items), slots_(std::bit_ceil(2 * std::min(most_lists + 1, kRemembered))) {}

  std::uint32_t intern(List list) {
    const std::optional<std::uint32_t> known = find(list);
    return known ? *known : add(list);
  }

  std::optional<std::uint32_t> find(List list) {
    if (list.empty()) return 0;
    const std::uint64_t hash = detail::hash_bytes(list.data(), list.size_bytes());
    tag_ = static_cast<std::uint32_t>(hash >> 32) | 1;
    const std::size_t wrap = slots_.size() - 1;
    for (vacancy_ = hash & wrap; slots_[vacancy_].tag != 0; vacancy_ = (vacancy_ + 1) & wrap) {
      const Slot slot = slots_[vacancy_];
      if (slot.tag == tag_ && holds(slot.place, list)) return slot.place;
    }
    return std::nullopt;
  }

  // For the list that find() has just missed.
  std::uint32_t add(List list) {
    if (items_.size() + list.size() > INT32_MAX) throw std::bad_array_new_length();
    const auto place = static_cast<std::uint32_t>(items_.size());
    items_.insert(items_.end(), list.begin(), list.end());
    if (2 * ++lists_ > slots_.size()) {
      std::ranges::fill(slots_, Slot());
      lists_ = 0;
    } else {
      slots_[vacancy_] = {tag_, place};
    }
    return place;
  }

 private:
  // After this many lists the pool starts afresh. Remembering more would miss the cache when packing, to find
  // lists that would miss it when multiplying.
  static constexpr std::size_t kRemembered = 8192;

  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t place = 0;
  };

  bool holds(std::size_t place, List list) const {
    return place + list.size() <= items_.size() &&
           std::memcmp(items_.data() + place, list.data(), list.size_bytes()) == 0;
  }

  Items& items_;
  std::vector<Slot> slots_;
  std::size_t lists_ = 0;
  std::size_t vacancy_ = 0;
  std::uint32_t tag_ = 0;
};

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return (std::span(vectors).size_bytes() + ...);
}

}  // namespace quartet::formats::dag
