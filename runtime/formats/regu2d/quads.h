// Takes the quads out of a strip's rows, so that the blocks get only the entries that are left.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/formats/regu2d/arrangement.h"

namespace quartet::formats::regu2d {

// Calls `visit(k)` for each quad that starts at columns[k]. They do not overlap.
template <class Visit>
void for_each_quad(std::span<const std::uint32_t> columns, const Visit& visit) {
  for (std::size_t k = 0; k + kQuad <= columns.size(); ++k) {
    const std::uint64_t first = columns[k];
    if (columns[k + 3] != first + 3 || columns[k + 2] != first + 2 || columns[k + 1] != first + 1) continue;
    visit(k);
    k += kQuad - 1;
  }
}

// Holds scratch space for one thread.
class QuadFinder {
 public:
  // `columns` are those of the strip's entries, which start at offsets[0].
  void find(std::span<const std::int64_t> offsets, std::span<const std::uint32_t> columns);

  const std::vector<std::uint32_t>& entries() const { return entries_; }  // as in Quads
  // Of the rows that have quads, with starts and lengths counted in those.
  const std::vector<Segment>& segments() const { return segments_; }
  std::span<const std::int64_t> offsets_left() const { return offsets_left_; }

 private:
  std::vector<std::uint32_t> entries_;
  std::vector<Segment> segments_;
  std::vector<std::int64_t> offsets_left_;
};

// Copies what is left of an array with an element for each of a strip's entries. Returns the end of the copy.
template <class T>
T* copy_without_quads(std::span<const T> all, std::span<const std::uint32_t> quad_entries, T* left) {
  std::size_t next = 0;
  for (const std::uint32_t entry : quad_entries) {
    for (; next < entry; ++next) *left++ = all[next];
    next += kQuad;
  }
  return std::ranges::copy(all.subspan(next), left).out;
}

// Calls `visit(entry)` with the first entry of each quad, in the order in which they are stored.
template <class Visit>
void for_each_stored_quad(const Quads& quads, const Visit& visit) {
  const std::uint32_t* start = quads.starts;
  for (const QuadRun run : quads.runs) {
    for (std::uint32_t row = 0; row < run.rows; ++row)
      std::ranges::for_each(std::span(quads.entries).subspan(*start++, run.quads), visit);
  }
}

}  // namespace quartet::formats::regu2d
