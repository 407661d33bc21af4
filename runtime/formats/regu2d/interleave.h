// Moves a strip's column indices, or its values, into their slots.
#pragma once

#include <algorithm>
#include <array>

#include "quartet/layouts/regu2d.h"

namespace quartet::formats::regu2d {

template <class T>
class Interleaver {
 public:
  // `sorted` has an element for each of the strip's entries, sorted by block.
  static void fill(const Strip& strip, const T* sorted, T* slots) {
    Interleaver cursor(strip, sorted, slots);
    const Run* run = strip.runs.data;
    for (const Block& block : strip.blocks) {
      for (const Run* end = run + block.group_runs; run != end; ++run) {
        for (std::uint32_t k = 0; k < run->count; ++k) cursor.fill_group(run->shortest, run->longest);
      }
      for (const Run* end = run + block.left_over_runs; run != end; ++run) {
        for (std::uint32_t k = 0; k < run->count; ++k) cursor.fill_left_over(run->longest);
      }
    }
  }

 private:
  Interleaver(const Strip& strip, const T* sorted, T* slots)
      : sorted_(sorted), start_(strip.starts), live_lanes_(strip.live_lanes.data), slot_(slots) {}

  void fill_group(std::uint32_t shortest, std::uint32_t longest) {
    std::array<const T*, kLanes> segment;
#pragma GCC unroll 8
    for (const T*& lane : segment) lane = sorted_ + *start_++;
    for (std::size_t step = 0; step < shortest; ++step) {
#pragma GCC unroll 8
      for (const T* lane : segment) *slot_++ = lane[step];
    }
    for (std::size_t step = shortest; step < longest; ++step) {
      const std::uint32_t live = *live_lanes_++;
#pragma GCC unroll 8
      for (std::uint32_t lane = 0; lane < kLanes; ++lane) *slot_++ = segment[lane][lane < live ? step : 0];
    }
  }

  void fill_left_over(std::uint32_t length) {
    const T* segment = sorted_ + *start_++;
    slot_ = std::fill_n(std::copy_n(segment, length, slot_), padding_after(length), *segment);
  }

  const T* sorted_;
  const std::uint32_t* start_;
  const std::uint8_t* live_lanes_;
  T* slot_;
};

}  // namespace quartet::formats::regu2d
