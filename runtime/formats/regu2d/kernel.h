// The product of one strip.
#pragma once

#include "quartet/layouts/regu2d.h"
#include "runtime/formats/value_coding.h"

namespace quartet::formats::regu2d {

// `values` holds the slots of all strips. `table` is the coding's.
using Kernel = void (*)(const Strip& strip, const void* values, const void* table, const void* source,
                        void* results);

// Wide indices serve only the ablation, so their kernels are few: these, with values the same or whole.
template <class Ring, class T>
inline constexpr bool kHasWideKernels = std::is_same_v<Ring, PlusTimes> && !simd::kIsComplex<T>;

// Compiled for the active instruction set.
Kernel select_kernel(const MatrixView& matrix, Coding coding, bool narrow_indices);

}  // namespace quartet::formats::regu2d
