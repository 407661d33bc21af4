// One processor's part of a distributed matrix, in the words of the Bandera paper. Indices count from 0.
#pragma once

#include <cstdint>

namespace quartet {

// The indices of one dimension that a processor owns: `first + course * period + offset`, for each *course*
// from 0 and each *offset* below `width`. It numbers them locally from 0, leaving out the first `skipped`.
struct Share {
  long first = 0, width = 0, period = 1, skipped = 0;
  long count = 0;

  long global(long course, long offset) const { return first + course * period + offset; }
  long g2l(long index) const { return (index - first) / period * width + (index - first) % period - skipped; }
  long l2g(long local) const { return global((local + skipped) / width, (local + skipped) % width); }
};

// low:high:stride, rising. `high` is one of its members.
struct Triplet {
  long low = 0, high = -1, stride = 1;
};

// The entry loop `row[i] + loff : row[i + 1] - roff : stride`.
struct Section {
  long loff = 0, roff = 1, stride = 1;
};

// A processor's rows, and which of them the loop runs.
struct LocalRows : Share {
  struct Offsets {
    long first, last;
  };

  Triplet triplet;
  const std::int32_t* dense_table = nullptr;  // the local numbers of those that are run
  long nlr = 0;                               // how many those are
  long start = 0;                             // the first of them, in a stretch that one thread runs

  bool is_full() const { return triplet.stride == 1; }
  long courses() const { return count > 0 ? (triplet.high - first) / period + 1 : 0; }

  // The triplet's members in one course lie a stride apart, between these offsets.
  Offsets offsets(long course) const {
    const long start = global(course, 0), past_low = start - triplet.low, to_high = triplet.high - start;
    const long lowest = past_low <= 0 ? -past_low : triplet.stride - 1 - (past_low - 1) % triplet.stride;
    return {lowest, to_high < width ? to_high : width - 1};
  }
};

// A processor's entries in its rows. Data and Column hold those that it owns and that the loop reads.
struct LocalBlock {
  const void* data = nullptr;
  const std::uint32_t* column = nullptr;  // local numbers, where the source is aligned
  const std::int64_t* row = nullptr;      // with them, the local CRS

  // With them instead, the Vector Quartet. RA bounds each whole row in CS, which has a slot for each entry:
  //   s > 0   it is Data[s - 1]
  //   s < 0   another processor owns it, and its column is -s - 1, counted from the lowest of all
  //   s = 0   the loop skips it, so it was never read
  const std::int32_t* cs = nullptr;
  const std::int64_t* ra = nullptr;

  // The sparse table: sp_bounds bounds each row in sp_index, which lists places in Data.
  const std::int32_t* sp_index = nullptr;
  const std::int64_t* sp_bounds = nullptr;
};

}  // namespace quartet
