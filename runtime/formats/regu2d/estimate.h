// Forecasts what Regu2D will cost on a matrix, from a survey of it.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats::regu2d {

Cost estimate(const MatrixView& matrix, int threads);

}  // namespace quartet::formats::regu2d
