// The product of one strip.
#pragma once

#include "runtime/formats/dag/values.h"

namespace quartet::formats::dag {

// `strip` counts from the part's first.
template <class T>
using Kernel = void (*)(const Pattern& pattern, const Values<T>& values, std::size_t strip, const T* source,
                        T* results);

// Compiled for the active instruction set.
template <class T>
Kernel<T> select_kernel(Semiring semiring);

}  // namespace quartet::formats::dag
