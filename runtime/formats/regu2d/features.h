// The parts of Regu2D, which QUARTET_REGU2D_OFF turns off to show what each is worth.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats::regu2d {

struct Features {
  bool partitioning = true;
  bool arrangement = true;
  bool merging = true;
  bool balance = true;
  bool compression = true;  // of indices; needs partitioning
  bool values = true;       // their coding; needs compression
  bool reordering = true;   // hot columns first
  bool quads = true;
};

// Reads QUARTET_REGU2D_OFF anew. A name that it does not know stops the program.
Features enabled_features(const MatrixView& matrix);

}  // namespace quartet::formats::regu2d
