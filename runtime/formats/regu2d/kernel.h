// The product of one strip.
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
  bool narrow_indices;  // if not, values must be absent or whole
};

// Compiled for the active instruction set.
Kernel select_kernel(const KernelKey& key);

}  // namespace quartet::formats::regu2d
