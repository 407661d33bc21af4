// Multiplies the user's own compressed rows by a dense block.
#pragma once

#include <span>

#include "quartet/loop.h"

namespace quartet::formats::csr {

// Some rows of a block product.
struct BlockStrip {
  std::span<const long> bounds;  // one more than there are rows
  long readable = 0;             // entries up to this one belong to these or later rows
  bool fetches_source = false;   // ahead of its use
  void* sums = nullptr;          // the block's width of them for each row
};

// Leaves out alpha and the addend. A sum starts from -0, which an empty row keeps.
using BlockKernel = void (*)(const detail::Loop& loop, const BlockStrip& strip);

// Null for the loops and processors that are better left to the user's own statements.
BlockKernel find_block_kernel(const detail::Loop& loop);

// Sets results[k] from sums[k] and, if the form has one, addend[k], which may be the same element.
void blend(const detail::BlockForm& form, const void* sums, const void* addend, void* results, long count);

}  // namespace quartet::formats::csr
