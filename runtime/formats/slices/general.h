// Slices for a general product, whose terms are computed in the user's own object file.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats::slices {

// Its multiply() takes a TermSource, and needs AVX2.
std::unique_ptr<Packed> pack_general(const MatrixView& matrix, const Team& team);
Cost estimate_general(const MatrixView& matrix);

}  // namespace quartet::formats::slices
