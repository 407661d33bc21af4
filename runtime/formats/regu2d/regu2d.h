// Regu2D: rows grouped by length inside two-dimensional blocks. It suits any matrix, and graphs most.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats::regu2d {

Format format();

}  // namespace quartet::formats::regu2d
