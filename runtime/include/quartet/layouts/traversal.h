// The entries of a flat copy, whatever its layout. The term and the way of adding terms are the caller's.
#pragma once

#include "quartet/layouts/blocks.h"
#include "quartet/layouts/dag.h"
#include "quartet/layouts/hicamp.h"
#include "quartet/layouts/regu2d.h"

namespace quartet::formats {

// Calls `visit(row, column, value)` for the entries of one lane of a warp. All of a row's go to the same
// lane, in a fixed order. `row` counts from the strip's first. `value()` gives a T, if the matrix has values.
template <class T, class Visit>
QUARTET_DEVICE_INLINE void for_each_entry(const FlatStrip& strip, std::size_t lane, const Visit& visit) {
  if (strip.layout == Layout::dag)
    return static_cast<const dag::Arrays*>(strip.arrays)->for_each_entry<T>(strip, lane, visit);
  // The others find an entry only by way of those before it.
  if (lane != 0) return;
  if (strip.layout == Layout::regu2d)
    return static_cast<const regu2d::Arrays*>(strip.arrays)->for_each_entry<T>(visit);
  if (strip.layout == Layout::blocks)
    return static_cast<const blocks::Arrays*>(strip.arrays)->for_each_entry<T>(strip, visit);
  static_cast<const hicamp::Arrays*>(strip.arrays)->for_each_entry<T>(strip, visit);
}

// Adds one lane's terms to `sums`, which has an element for each of the strip's rows.
template <class Ring, class T, class Source>
QUARTET_DEVICE_INLINE void add_terms(const FlatMatrix& matrix, const FlatStrip& strip, std::size_t lane,
                                     Source& source, T* sums) {
  const bool has_values = static_cast<Coding>(matrix.coding) != Coding::absent;
  for_each_entry<T>(strip, lane, [&](std::size_t row, long column, const auto& value) {
    const T element = source[matrix.column_base + column];
    sums[row] = Ring::add(sums[row], has_values ? Ring::term(value(), element) : element);
  });
}

}  // namespace quartet::formats
