// The vectorised deduplicated format: see quartet/layouts/dag.h.
#pragma once

#include "runtime/formats/dag/values.h"

namespace quartet::formats::dag {

// The product of one strip, which counts from the part's first. `values` is the part's Values<T>.
using Kernel = void (*)(const Pattern& pattern, const void* values, std::size_t strip, const void* source,
                        void* results);

// Compiled for the active instruction set.
Kernel select_kernel(const MatrixView& matrix);

// Packs a few short windows of rows, and scales what it finds to the whole matrix.
Cost estimate(const MatrixView& matrix, int threads);

}  // namespace quartet::formats::dag
