// Lays a matrix's values into slices that have been cut, in the host's value codings.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/device/slicing.h"

namespace quartet::device {

struct SliceValues {
  Coding coding = Coding::whole;
  std::vector<Slice> slices;  // those of the slicing, completed
  std::vector<std::byte> values, scalars, table;
};

SliceValues lay_values(const formats::MatrixView& matrix, const Slicing& slicing, const Team& team);

}  // namespace quartet::device
