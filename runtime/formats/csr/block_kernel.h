// Multiplies the user's own compressed rows by a dense block.
#pragma once

#include <span>

#include "quartet/description.h"
#include "quartet/inspector.h"

namespace quartet::formats::csr {

// Some rows of a block product.
struct BlockStrip {
  std::span<const long> bounds;  // one more than there are rows
  long readable = 0;             // entries up to this one belong to these or later rows
  bool fetches_source = false;   // ahead of its use
  bool streams = false;          // writes the output without fetching it, where its alignment allows
  QuartetDenseMatrix output = {}, addend = {};  // from the strip's first row on
};

using BlockKernel = void (*)(const QuartetLoop& loop, const BlockStrip& strip);

// Null for the loops and processors that are better left to the user's own statements.
BlockKernel find_block_kernel(const QuartetLoop& loop);

// A thread that has streamed calls this after its last strip.
void flush_streams();

}  // namespace quartet::formats::csr
