// Kernels that work on the user's own compressed rows, with no copy.
#pragma once

#include <cstddef>

#include "quartet/loop.h"

namespace quartet::formats::csr {

// The lowest and highest of array[first], ..., array[end - 1].
detail::Span index_span(detail::IndexArray array, long first, long end);

// Whether each row ends where the next one starts, in one array.
bool has_shared_bounds(const detail::CsrArrays& matrix);

// Whether the values, if there are any, are real numbers of this type.
bool has_values_of(const detail::CsrArrays& matrix, Scalar scalar);

// Sets results[k] for row first_row + k, as Packed::multiply() does.
using Kernel = void (*)(const detail::CsrArrays& matrix, const void* source, long first_row, int rows,
                        void* results);

// Null for the types and semirings that are left to the user's own loop.
Kernel find_kernel(const detail::CsrArrays& matrix, const detail::ProductForm& product);

}  // namespace quartet::formats::csr
