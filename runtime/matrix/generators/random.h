// Random numbers that depend only on a seed and a position, so that any thread can make any part of a matrix.
#pragma once

#include <algorithm>
#include <cstdint>

namespace quartet::matrix {

// A SplitMix64 stream. Unlike the standard distributions, it gives the same numbers with every library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed + kStep)) {}

  // An independent stream for each key.
  Random fork(std::uint64_t key) const { return Random(state_ ^ key); }

  std::uint64_t bits() { return mix(state_ += kStep); }
  // In [0, 1).
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53; }

  // In [0.5, 1.5): the value of an entry, and if `symmetric` of its mirror too.
  double weight(std::int64_t row, std::int64_t column, bool symmetric) const {
    if (symmetric && row > column) std::swap(row, column);
    return 0.5 + fork((static_cast<std::uint64_t>(row) << 32) + column).uniform();
  }

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace quartet::matrix
