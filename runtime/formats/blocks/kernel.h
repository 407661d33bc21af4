// The product of one strip.
#pragma once

#include "runtime/formats/blocks/carry.h"
#include "runtime/formats/blocks/pattern.h"

namespace quartet::formats::blocks {

// `strip` counts from the part's first. `values` is null if the matrix has none; all its pieces are then
// singles of one entry.
template <class T>
using Kernel = void (*)(const Pattern& pattern, const T* values, Carry<T>& carry, std::size_t strip,
                        const T* source, T* results);

// Compiled for the active instruction set.
template <class T>
Kernel<T> select_kernel(Semiring semiring);

}  // namespace quartet::formats::blocks
