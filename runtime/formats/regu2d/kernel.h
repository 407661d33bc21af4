// The product of one strip's blocks.
#pragma once

#include "runtime/formats/regu2d/layout.h"
#include "runtime/formats/value_coding.h"

namespace quartet::formats::regu2d {

// `values` holds the slots of all strips. `table` is the coding's.
using Kernel = void (*)(const Strip& strip, const void* values, const void* table, const void* source,
                        void* results);

struct KernelKey {
  Scalar scalar;
  Semiring semiring;
  Coding coding;
  bool narrow_indices;
};

// Wide indices serve only the ablation, so their kernels are few: these, with values the same or whole.
constexpr bool has_wide_kernels(Scalar scalar, Semiring semiring) {
  return semiring == Semiring::plus_times && (scalar == Scalar::float32 || scalar == Scalar::float64);
}

// Compiled for the active instruction set.
Kernel select_kernel(const KernelKey& key);

}  // namespace quartet::formats::regu2d
