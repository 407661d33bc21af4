#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats::dag {

// Packs a few short windows of rows, and scales what it finds to the whole matrix.
Cost estimate(const MatrixView& matrix, int threads);

}  // namespace quartet::formats::dag
