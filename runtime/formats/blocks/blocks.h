// blocks: dense blocks and one triangle. It suits finite elements, and symmetric matrices with a band.
#pragma once

#include "runtime/formats/blocks/partial_sums.h"
#include "runtime/formats/blocks/pattern.h"

namespace quartet::formats::blocks {

// The format's own `pack` chooses the tuning itself.
std::unique_ptr<Packed> pack_as(const Tuning& tuning, const MatrixView& matrix, const Team& team);

// Moves a part's values into their pieces. False if `checks_pairs`, and a mirrored piece has lost its
// partner.
bool pack_values(const MatrixView& matrix, const Pattern& pattern, bool checks_pairs, void* values);

// The product of one strip, which counts from the part's first. `values` is null if the matrix has none; all
// its pieces are then singles of one entry.
using Kernel = void (*)(const Pattern& pattern, const void* values, PartialSums& partial_sums,
                        std::size_t strip, const void* source, void* results);

// Compiled for the active instruction set.
Kernel select_kernel(const MatrixView& matrix);

}  // namespace quartet::formats::blocks
