// Hash-consing: an array of lists in which a list that comes again is given its earlier place.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <vector>

#include "runtime/formats/value_coding.h"
#include "runtime/simd/hash.h"

namespace quartet::formats::dag {

// Remembers where lists were put, by their content. Lists are equal only if their bits are.
class ContentIndex {
 public:
  explicit ContentIndex(std::size_t most_lists)
      : slots_(std::bit_ceil(2 * std::min(most_lists + 1, kRemembered))) {}

  // `holds(place)` says whether the list is at that place.
  template <class T, class Holds>
  std::optional<std::uint32_t> find(std::span<const T> list, const Holds& holds) {
    const std::uint64_t hash = detail::hash_bytes(list.data(), list.size_bytes());
    tag_ = static_cast<std::uint32_t>(hash >> 32) | 1;
    const std::size_t wrap = slots_.size() - 1;
    for (vacancy_ = hash & wrap; slots_[vacancy_].tag != 0; vacancy_ = (vacancy_ + 1) & wrap) {
      const Slot slot = slots_[vacancy_];
      if (slot.tag == tag_ && holds(slot.place)) return slot.place;
    }
    return std::nullopt;
  }

  // For the list that find() has just missed.
  void remember(std::uint32_t place) {
    if (2 * ++lists_ > slots_.size()) {
      std::ranges::fill(slots_, Slot());
      lists_ = 0;
    } else {
      slots_[vacancy_] = {tag_, place};
    }
  }

 private:
  // After this many lists the index starts afresh. Remembering more would miss the cache when packing, to
  // find lists that would miss it when multiplying.
  static constexpr std::size_t kRemembered = 8192;

  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t place = 0;
  };

  std::vector<Slot> slots_;
  std::size_t lists_ = 0;
  std::size_t vacancy_ = 0;
  std::uint32_t tag_ = 0;
};

// Appends lists to `items`, which outlives it.
template <class T>
class Pool {
 public:
  Pool(std::vector<T>& items, std::size_t most_lists) : items_(items), index_(most_lists) {}

  // Where the list starts.
  std::uint32_t intern(std::span<const T> list) {
    if (list.empty()) return 0;
    const auto holds = [&](std::size_t place) {
      return place + list.size() <= items_.size() && have_same_bits(&items_[place], list.data(), list.size());
    };
    if (const auto known = index_.find(list, holds)) return *known;
    if (items_.size() + list.size() > INT32_MAX) throw std::bad_array_new_length();
    const auto place = static_cast<std::uint32_t>(items_.size());
    items_.insert(items_.end(), list.begin(), list.end());
    index_.remember(place);
    return place;
  }

 private:
  std::vector<T>& items_;
  ContentIndex index_;
};

}  // namespace quartet::formats::dag
