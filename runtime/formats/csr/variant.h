// Chooses how to go through the user's compressed rows, from a few samples of them. They must have wide
// indices.
#pragma once

#include <optional>

#include "runtime/formats/csr/kernels.h"

namespace quartet::formats::csr {

// Whether many entries read a part of the source that the entries just before them have not read.
bool has_scattered_columns(const detail::CsrArrays& matrix, long rows);

// Nothing where the user's own loop is as fast.
std::optional<KernelVariant> choose_variant(const detail::CsrArrays& matrix, long rows);

}  // namespace quartet::formats::csr
