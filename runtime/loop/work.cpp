#include "runtime/loop/work.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "runtime/formats/csr/kernels.h"
#include "runtime/support/parts.h"

namespace quartet::detail {
namespace {

// Guesses for a row of which nothing is known.
constexpr long kSparseRowWork = 8;
constexpr long kFlatRowWork = 2;
constexpr long kOpaqueRowWork = 64;
// Columns of a dense block that cost as much as one entry of a product with a vector.
constexpr long kLanesPerEntry = 4;
// Less than this takes about as long as waking a thread.
constexpr long kWorkPerThread = 4096;
// Rows whose lengths are sampled, to size the loop and for each part to balance it.
constexpr long kSizingSamples = 16;
constexpr long kSamplesPerPart = 256;
// Keeps sums and multiples of work within a long.
constexpr long kMostWork = 1L << 48;

long value_at(const Loop& loop, const QuartetRowFunction& function, long row) {
  return function.call(function.context, loop.rows.counter(row));
}

// A dense product's entry loop may lie too deep for the translator to describe its offsets.
bool has_offsets(const Loop& loop) {
  return loop.offsets.call != nullptr || (loop.dense.width > 0 && formats::csr::has_wide_indices(loop.csr));
}

long offset_of(const Loop& loop, long row) {
  return loop.offsets.call != nullptr ? value_at(loop, loop.offsets, row)
                                      : formats::csr::bound_of(loop.csr, row);
}

// Over a loop with a step, offsets also count the entries of the rows that it skips.
long work_before(const Loop& loop, long row) {
  const long entries = std::labs(offset_of(loop, row) - offset_of(loop, 0));
  return std::min(entries, kMostWork) + kRowWork * row;
}

// One row of the stretch stands for all. Its place varies, so as not to keep step with a pattern in the
// matrix.
long sampled_work(const Loop& loop, long stretch, long stretches) {
  constexpr long kScatter = 7919;
  const Range rows = share_of(loop.rows.count, stretch, stretches);
  const long length = value_at(loop, loop.lengths, rows.first + stretch * kScatter % rows.size());
  return (std::clamp(length, 0L, kMostWork / loop.rows.count) + kRowWork) * rows.size();
}

long sampled_work(const Loop& loop) {
  const long stretches = std::min(loop.rows.count, kSizingSamples);
  long work = 0;
  for (long k = 0; k < stretches; ++k) work += sampled_work(loop, k, stretches);
  return work;
}

void cut_by_offsets(const Loop& loop, std::span<long> partition) {
  const long last = loop.rows.count - 1, total = work_before(loop, last);
  for (int part = 1; part < part_count(partition); ++part) {
    const long wanted = share_of(total, part, part_count(partition)).first;
    long low = partition[part - 1], high = last;
    while (low < high) {
      const long middle = std::midpoint(low, high);
      if (work_before(loop, middle) < wanted) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    partition[part] = low;
  }
}

void cut_by_lengths(const Loop& loop, std::span<long> partition, std::pmr::memory_resource* memory) {
  const long stretches = std::min(loop.rows.count, kSamplesPerPart * part_count(partition));
  std::pmr::vector<long> before(stretches + 1, 0, memory);
  for (long k = 0; k < stretches; ++k) before[k + 1] = before[k] + sampled_work(loop, k, stretches);
  for (int part = 1; part < part_count(partition); ++part) {
    const long wanted = share_of(before.back(), part, part_count(partition)).first;
    const long stretch = std::ranges::lower_bound(before, wanted) - before.begin();
    partition[part] = share_of(loop.rows.count, stretch, stretches).first;
  }
}

}  // namespace

long estimate_work(const Loop& loop) {
  const long rows = std::min(loop.rows.count, kMostWork);
  long work = rows;
  if (has_offsets(loop)) {
    work = work_before(loop, rows - 1) + kRowWork;
  } else if (loop.lengths.call != nullptr) {
    work = sampled_work(loop);
  } else if (loop.site->shape == Shape::sparse) {
    // A scatter or a sweep with no row lengths is a flat loop over entries.
    work = rows * (loop.scatter_count > 0 || loop.is_ordered ? kFlatRowWork : kSparseRowWork);
  }
  if (const long width = std::max(loop.dense.width, loop.features); width > kLanesPerEntry && work > 0)
    work *= std::min(width / kLanesPerEntry, kMostWork / work + 1);
  return loop.has_opaque_calls ? std::max(work, rows * kOpaqueRowWork) : work;
}

long estimate_entries(const Loop& loop) {
  const long rows = std::min(loop.rows.count, kMostWork);
  if (formats::csr::has_wide_indices(loop.csr))
    return formats::csr::bound_of(loop.csr, rows) - formats::csr::bound_of(loop.csr, 0);
  if (has_offsets(loop)) return work_before(loop, rows - 1) - kRowWork * (rows - 1);
  return loop.lengths.call != nullptr ? sampled_work(loop) - kRowWork * rows : 0;
}

int useful_threads(long work, int available) {
  return static_cast<int>(std::clamp<long>(work / kWorkPerThread, 1, available));
}

std::pmr::vector<long> partition_rows(const Loop& loop, int parts, std::pmr::memory_resource* memory,
                                      bool is_weighed) {
  std::pmr::vector<long> partition(parts + 1, 0, memory);
  partition.back() = loop.rows.count;
  if (parts == 1) return partition;
  if (is_weighed && has_offsets(loop)) {
    cut_by_offsets(loop, partition);
  } else if (is_weighed && loop.lengths.call != nullptr) {
    cut_by_lengths(loop, partition, memory);
  } else {
    for (int part = 1; part < parts; ++part) partition[part] = share_of(loop.rows.count, part, parts).first;
  }
  return partition;
}

}  // namespace quartet::detail
