// blocks: dense blocks and one triangle. It suits finite elements, and symmetric matrices with a band.
#pragma once

#include "runtime/formats/blocks/tuning.h"

namespace quartet::formats::blocks {

Format format();

// format().pack chooses the tuning itself.
std::unique_ptr<Packed> pack_as(const Tuning& tuning, const MatrixView& matrix, const Team& team);

}  // namespace quartet::formats::blocks
