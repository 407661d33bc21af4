// Spy plots: where a matrix has entries. A *cell* of the plot covers a block of the matrix, and is darker the
// more entries lie there, on a logarithmic scale.
#pragma once

#include <string>

#include "compiler/pictures/owners.h"
#include "quartet/matrix.h"

namespace quartet::pictures {

// Indented lines of UTF-8 in a frame.
std::string spy_text(const Matrix& matrix);

// With owners, a cell has the colour of the processor that owns its first entry, and there is a legend.
std::string spy_svg(const Matrix& matrix, const std::string& name, const Owners* owners = nullptr);

}  // namespace quartet::pictures
