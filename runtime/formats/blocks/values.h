// Moves a part's values into their pieces.
#pragma once

#include "runtime/formats/blocks/pattern.h"

namespace quartet::formats::blocks {

// Stores pattern.starts.back().value values. False if `checks_twins`, and a mirrored piece has lost its twin.
template <class T>
bool pack_values(const MatrixView& matrix, const Pattern& pattern, bool checks_twins, T* values);

}  // namespace quartet::formats::blocks
