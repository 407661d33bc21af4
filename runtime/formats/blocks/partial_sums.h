// A part's partial-sum buffer (see symmetry.h), as a window that slides down the rows. One index then serves
// it and the source.
//
//   |  done  |  this strip  |  reach  |  not yet in use  |
#pragma once

#include <algorithm>
#include <span>

#include "runtime/simd/buffer.h"

namespace quartet::formats::blocks {

class PartialSums {
 public:
  template <class T>
  struct Window {
    T* totals;           // from the strip's first row on
    std::span<T> fresh;  // those that no earlier window had, which the caller must clear
  };

  // For a part with no mirrored entries.
  PartialSums() = default;
  // No term goes more than `reach` rows beyond its strip.
  PartialSums(std::size_t reach, std::size_t tallest_strip, std::size_t scalar_bytes)
      : reach_(reach),
        room_(std::max(reach, kLeastRoom)),
        totals_((room_ + tallest_strip + reach + kSlack) * scalar_bytes) {}

  bool is_used() const { return totals_.size() != 0; }
  std::size_t bytes() const { return totals_.bytes(); }

  // Moves on to the next strip. A whole vector may be loaded or stored at any of the window's totals.
  template <class T>
  Window<T> advance(bool is_first_strip, std::size_t rows) {
    T* const all = reinterpret_cast<T*>(totals_.data());
    if (is_first_strip) next_ = 0;
    if (next_ > room_) {
      std::copy_n(all + next_, reach_, all);
      next_ = 0;
    }
    T* const totals = all + next_;
    next_ += rows;
    return {totals, {totals + (is_first_strip ? 0 : reach_), totals + rows + reach_}};
  }

 private:
  // More room slides the window back less often, and takes more of the cache.
  static constexpr std::size_t kLeastRoom = 512;
  // The lanes of the widest vector.
  static constexpr std::size_t kSlack = 16;

  std::size_t reach_ = 0;
  std::size_t room_ = 0;
  simd::Buffer<std::byte> totals_;
  std::size_t next_ = 0;
};

}  // namespace quartet::formats::blocks
