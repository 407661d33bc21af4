// The part of a forecast that all formats share. Times are nanoseconds on one core of a typical server; only
// their ratios are used.
#pragma once

#include "runtime/formats/survey.h"

namespace quartet::formats {

// What a team can count on of the last cache. The system's own figure is no guide: it may add up the caches
// of cores that the program does not have.
inline constexpr std::size_t kLastCacheBytes = std::size_t{24} << 20;

// A smaller source stays near enough in cache that blocks and prefetching cost more than they save.
inline constexpr std::size_t kCachedSourceBytes = std::size_t{3} << 19;

// A product that computes for `work` while it streams `matrix_bytes` and the two vectors. Never zero.
double product_time(const MatrixView& matrix, double work, double matrix_bytes);

// What a walk of the rows in order loses to cache misses on the source.
double miss_time(const MatrixView& matrix, const Survey& sample);

// One in-place CSR product: the unit of a Cost.
double csr_time(const MatrixView& matrix, const Survey& sample);

// Turns a format's times into a Cost.
Cost relative_cost(const MatrixView& matrix, const Survey& sample, double pack_time, double run_time,
                   double bytes);

// For a format that `auto` should pass over. These are typical of the slowest.
Cost unpromising_cost(const MatrixView& matrix, int threads);

struct Candidate {
  const Format* format = nullptr;
  Cost cost;
};

// Of the packed formats that suit the target, the one that costs least over a hold of typical length.
Candidate cheapest_format(const MatrixView& matrix, int threads, Target target = Target::host);

}  // namespace quartet::formats
