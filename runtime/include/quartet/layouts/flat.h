// A *flat* copy is a packed copy as plain arrays, which may lie in a device's memory. The other headers here
// give each format's layout, and the traversal that reads it: see traversal.h.
#pragma once

#include <cstddef>
#include <cstdint>

// Whatever is not inlined would keep a kernel's objects out of registers.
#define QUARTET_DEVICE_INLINE __attribute__((always_inline)) inline

namespace quartet::formats {

// Lossless ways to store values in fewer bytes.
enum class Coding : std::uint8_t {
  absent,  // a term is the source alone
  same,    // nothing is stored: every value is the table's only one
  table,   // one byte, an index into the table
  single,  // a float that converts to the double exactly
  whole,   // the value itself
};

enum class Layout : std::uint8_t { dag, regu2d, blocks, hicamp };

struct FlatStrip {
  Layout layout;
  const void* arrays;  // that layout's Arrays
  std::size_t number;  // among the strips that share them
  std::size_t first_row, rows;
};

// The addresses of a flat copy, and what a launch does with them.
struct FlatMatrix {
  enum class Task : std::uint64_t {
    run,    // the loop
    fetch,  // fill `sources`, with a row of the grid for each
    store,  // put each row's result in `sums`
    trial,  // of a scatter: set the first word of the results if some row's could not be combined
  };

  Task task;
  std::uint64_t strips;  // FlatStrips, or 0 if the copy has the arrays of slices.h instead
  std::uint64_t slices, columns, values, diagonals, scalars, table, pieces;
  std::uint64_t sums;
  std::uint64_t coding;
  long column_base, target_base;
  std::uint64_t order, sources;  // unless 0, column k stands for order[k], whose element is sources[k]
};

}  // namespace quartet::formats
