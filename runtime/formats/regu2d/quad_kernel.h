// Adds the terms of one strip's quads to the results of its blocks.
#pragma once

#include "runtime/formats/regu2d/kernel.h"

namespace quartet::formats::regu2d {

// Compiled for the active instruction set.
Kernel select_quad_kernel(const KernelKey& key);

}  // namespace quartet::formats::regu2d
