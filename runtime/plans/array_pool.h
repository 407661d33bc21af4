#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/simd/buffer.h"
#include "runtime/simd/hash.h"

namespace quartet::detail {

// Arrays laid end to end, each distinct one once. They never move.
class ArrayPool {
 public:
  // `expected_bytes` sizes the stretches of memory that it takes.
  explicit ArrayPool(std::size_t expected_bytes)
      : stretch_bytes_(std::min(expected_bytes, kLargestStretch)) {}

  template <class T>
  const T* add(const std::vector<T>& array) {
    return reinterpret_cast<const T*>(add(std::as_bytes(std::span(array))));
  }

  // After the last array.
  void forget_hashes() { by_hash_ = {}; }
  std::size_t bytes() const { return bytes_; }

 private:
  // Several huge pages, of which only those in use are touched.
  static constexpr std::size_t kLargestStretch = std::size_t{16} << 20;
  static constexpr std::size_t kAlignment = 16;

  const std::byte* add(std::span<const std::byte> array) {
    if (array.empty()) return nullptr;
    std::span<const std::byte>& known = by_hash_[hash_bytes(array.data(), array.size())];
    if (known.size() == array.size() && std::memcmp(known.data(), array.data(), array.size()) == 0)
      return known.data();
    const std::size_t room = (array.size() + kAlignment - 1) / kAlignment * kAlignment;
    if (room > free_.size()) free_ = stretches_.emplace_back(std::max(room, stretch_bytes_)).span();
    std::memcpy(free_.data(), array.data(), array.size());
    known = free_.first(array.size());
    free_ = free_.subspan(room);
    bytes_ += room;
    return known.data();
  }

  std::size_t stretch_bytes_;
  std::vector<simd::Buffer<std::byte>> stretches_;
  std::span<std::byte> free_;
  std::size_t bytes_ = 0;
  std::unordered_map<std::uint64_t, std::span<const std::byte>> by_hash_;
};

}  // namespace quartet::detail
